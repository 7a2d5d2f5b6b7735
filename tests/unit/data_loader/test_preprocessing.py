"""Preprocessing makes imported images trainable, and is applied to new inputs in the same way."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from bridge_client import make_stroke_subject
from data_files import encode_npz, encode_png, encode_zip
from digitlab import NN, data_loader, read_image, read_strokes
from digitlab.recognition import explain
from synthetic_handwriting import make_strokes


def train_quick_preset(splits):
    nn = NN(
        [splits.training.inputs.shape[1], 128, len(splits.training.names)],
        "relu",
        "softmax",
        seed=1,
    )
    nn.train(splits.training, 15, 32, 0.2, full_cost=False)
    return nn, nn.evaluate(splits.test) / len(splits.test)


def render_on_paper(digit, rng):
    """Return `digit` in blue ink, of any size and anywhere, on shaded paper."""
    size, (top, left) = rng.integers(40, 70), rng.integers(0, 25, 2)
    ink = np.zeros((100, 110, 1))
    ink[top : top + size, left : left + size, 0] = Image.fromarray(digit).resize((size, size))
    paper = np.linspace(rng.uniform(170, 250), 230, 110)[:, None] + rng.normal(0, 2, (100, 110, 3))
    return (paper * (1 - ink / 255 * (0.8, 0.7, 0.3))).clip(0, 255).astype(np.uint8)


def render_scene(label, rng, side=48):
    """Return a horizontal or vertical dark rectangle, on a noisy background of any brightness."""
    background = rng.uniform(90, 220) + rng.normal(0, 25, (side, side))
    image = Image.fromarray(background.clip(0, 255).astype(np.uint8))
    x, y = rng.integers(4, 12, 2)
    box = (x, y, x + 30, y + 14) if label else (x, y, x + 14, y + 30)
    ImageDraw.Draw(image).rectangle(box, int(rng.integers(0, 50)))
    return np.asarray(image)


def test_writing_on_paper_is_converted_to_mnist_format(read, subset):
    rng, digits = np.random.default_rng(0), subset.test[:140]
    files = {
        f"{label}/{n}.png": encode_png(render_on_paper(digits.inputs[n].reshape(28, 28), rng))
        for n, label in enumerate(digits.targets)
    }
    with pytest.warns(UserWarning, match="No writing.*3/blank.png"):
        splits = read(
            {"p.zip": encode_zip(files | {"3/blank.png": encode_png(np.full((90, 90), 240, "u1"))})}
        )
    assert sum(map(NN.pretrained().evaluate, splits)) >= 136
    assert read({"p.zip": encode_zip(files)}, prepare="keep").training.inputs.mean() > 180


@pytest.mark.parametrize("defect", ["shadow", "desk", "faint"])
def test_writing_is_detected_in_a_low_quality_photo(read, subset, defect):
    rng, digits = np.random.default_rng(0), subset.test[:40]
    photos = np.array([render_on_paper(digit.reshape(28, 28), rng) for digit in digits.inputs])
    x = photos.mean(axis=3)[..., :100]
    x[:, :, 88:] *= {"shadow": 0.6, "desk": 0.2, "faint": 1}[defect]
    x = x * 0.3 + 140 * np.linspace(0.7, 1, 100) if defect == "faint" else x
    splits = read({"d.npz": encode_npz(x=x.astype("u1"), y=digits.targets)})
    assert sum(map(NN.pretrained().evaluate, splits)) >= 35


def test_solid_objects_on_white_are_not_detected_as_writing(read):
    x = np.full((40, 90, 90), 255, np.uint8)
    for n, image in enumerate(x):
        image[20:70, 25 : 50 + n // 2] = np.linspace(40, 160, 50)[:, None]
    data = read({"d.npz": encode_npz(x=x, y=np.arange(40) % 2)}).training
    assert abs(np.corrcoef(data.inputs[0], x[0].ravel())[0, 1]) > 0.999


def test_inverted_digits_are_restored_exactly(read, subset):
    x, y = subset.test.inputs[:700], subset.test.targets[:700]
    inverted, plain = (
        read({"a.npz": encode_npz(x=255 - x, y=y)}),
        read({"b.npz": encode_npz(x=x, y=y)}),
    )
    assert np.array_equal(inverted.training.inputs, plain.training.inputs)
    mixed = read({"c.npz": encode_npz(x=x, y=y, x_test=255 - x[:50], y_test=y[:50])})
    assert np.array_equal(mixed.test.inputs, x[:50])


def test_photographs_keep_their_content_and_train_at_the_default_rate(read):
    rng, y = np.random.default_rng(0), np.arange(420) % 2
    x = np.array([render_scene(label, rng) for label in y])
    splits = read({"d.npz": encode_npz(x=x, y=y)})
    assert np.corrcoef(splits.training.inputs[0], x[0].ravel())[0, 1] > 0.999
    nn, accuracy = train_quick_preset(splits)
    assert accuracy > 0.95
    np.testing.assert_allclose(
        read_image(x[0], nn).digits[0].image.ravel(), splits.training.inputs[0], atol=1e-4
    )
    X = splits.training.inputs[:8].T
    assert data_loader.distort(X, rng).min() < X.min() / 2


@pytest.fixture
def dark_on_light(subset):
    """The pretrained network adapted to inverted digits, with format version 1's metadata."""
    nn = NN.pretrained()
    nn.w[0][:, 0] += nn.w[0][:, 1:].sum(axis=1)
    nn.w[0][:, 1:] *= -1
    nn.metadata = {"frame": {"dark_on_light": True}}
    return nn


def test_saliency_is_zero_on_a_light_background(dark_on_light):
    inverted, plain = (
        read_strokes(make_strokes("7"), nn).digits[0] for nn in (dark_on_light, None)
    )
    saliency = explain.compute_integrated_gradients(dark_on_light, inverted.image, 7)
    np.testing.assert_allclose(
        saliency, explain.compute_integrated_gradients(NN.pretrained(), plain.image, 7), atol=0.02
    )
    assert not saliency[0].any()


def test_fine_tuning_preserves_the_accuracy_of_a_dark_on_light_network(
    call, dark_on_light, tmp_path
):
    dark_on_light.save(tmp_path / "dark.npz")
    call("training.models.load_model", "dark", (tmp_path / "dark.npz").read_bytes())
    example = call(
        "datasets.drawings.extract_example", "dark", make_stroke_subject("7"), "7", False
    )
    result = call(
        "datasets.fine_tuning.fine_tune_network",
        "dark",
        [{"label": "7", "photo": None, "is_correction": True} | example["image"]],
    )
    call("training.models.load_model", "tuned", result["file"])
    assert (
        call("recognition.reading.read_input", "tuned", make_stroke_subject("4072"))["text"]
        == "4072"
    )
    assert (
        result["scores"][-1]["correct_count_before"] > 1970
        and result["scores"][-1]["correct_count_after"] > 1950
    )
