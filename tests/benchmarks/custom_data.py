"""Accuracy and time of training on imported images and on drawings, with default settings."""

from collections import defaultdict

import numpy as np

from data_files import encode_npz, encode_zip
from digitlab import data_loader
from handwriting import load_stroke_samples
from harness import Row, create_row, measure_action_seconds, measure_seconds_since_upload

PRESETS = ["quick", "classic", "shallow", "accurate"]


def import_dataset(lab, name, content):
    lab.upload_file("data-input", name, content)
    seconds = measure_seconds_since_upload(lab, "$('data-preview')")
    lab["data-accept"].click()
    lab["settings"].get_by_text(name).wait_for(state="attached")
    return seconds


def measure_inverted_mnist(bench):
    train, test = map(data_loader.mnist.load_official_split, ("train", "t10k"))
    scores = []
    for name, transform in ("plain.npz", lambda x: x), ("inverted.npz", np.invert):
        images = {"x_train": transform(train.inputs), "x_test": transform(test.inputs)}
        with bench.open_lab() as lab:
            import_dataset(
                lab, name, encode_npz(**images, y_train=train.targets, y_test=test.targets)
            )
            scores.append([lab.train(preset) for preset in PRESETS])
    for preset, plain, inverted_accuracy in zip(PRESETS, *scores, strict=True):
        yield create_row(f"MNIST inverted, {preset}", inverted_accuracy, "%", f"(plain: {plain}%)")


def measure_scans(bench, directory):
    lines = (directory / "labels.csv").read_text().split()[1:]
    files = {
        f"{label}/{file}": (directory / file).read_bytes()
        for file, label, *_ in (line.split(",") for line in lines)
    }
    with bench.open_lab() as lab:
        import_dataset(lab, "scans.zip", encode_zip(files))
        yield create_row("the scans, preset quick", lab.train(), "%")
        copies = {
            name.replace("/", f"/{copy_index}"): file
            for name, file in files.items()
            for copy_index in range(10)
        }
        yield create_row(
            "importing 5,000 scans", import_dataset(lab, "many.zip", encode_zip(copies)), "s"
        )


def fit_to_canvas(sample):
    strokes = [np.array(stroke, float) for stroke in sample["strokes"] if stroke]
    low, size = np.vstack(strokes).min(axis=0), np.ptp(np.vstack(strokes), axis=0).max()
    return [((stroke - low) * 200 / size + 25).tolist() for stroke in strokes]


def measure_drawings(bench, directory):
    """Evaluate on odd-numbered writers, because the settings were tuned on even-numbered ones."""
    writers, accuracies, times = defaultdict(list), [], []
    for sample in load_stroke_samples(directory):
        writers[sample["writer"]].append(sample)
    for writer in [name for name in sorted(writers) if name[-1] in "13579"][:10]:
        training_samples, test_samples = defaultdict(list), []
        for sample in writers[writer]:
            label_samples = training_samples[sample["label"]]
            (label_samples if len(label_samples) < 5 else test_samples).append(sample)
        with bench.open_lab() as lab:
            lab.open_view("data", "drawings")
            for sample in (sample for group in training_samples.values() for sample in group):
                lab.page.evaluate(ADD_DRAWING_SCRIPT, [fit_to_canvas(sample), int(sample["label"])])
            action, condition = "$('train-drawings').click()", "$('run').dataset.state === 'done'"
            times.append(measure_action_seconds(lab, action, condition))
            predictions = lab.page.evaluate(
                PREDICT_ALL_SCRIPT, [fit_to_canvas(sample) for sample in test_samples]
            )
        accuracies.append(
            np.mean(
                [
                    text == str(sample["label"])
                    for text, sample in zip(predictions, test_samples, strict=True)
                ]
            )
        )
    yield create_row("five drawings a digit, ten writers", 100 * np.mean(accuracies), "%")
    yield create_row("training on the drawings, maximum", max(times), "s")


ADD_DRAWING_SCRIPT = """async ([strokes, label]) => {
    await drawAndRead(strokes);
    const countDrawings = () =>
        document.querySelectorAll("[data-testid=personal-digit]").length;
    const initialCount = countDrawings();
    const button = $("label-as").querySelectorAll("button")[label];
    await measureTime(() => button.click(), () => countDrawings() > initialCount);
}"""
PREDICT_ALL_SCRIPT = """async (drawings) => {
    const predictions = [];
    for (const strokes of drawings) {
        await drawAndRead(strokes);
        predictions.push($("prediction").textContent);
    }
    return predictions;
}"""


def measure_custom_data(bench):
    yield from measure_inverted_mnist(bench)
    if (directory := bench.options.handwriting) is None:
        yield Row("real handwriting", "skipped: requires --handwriting")
        return
    yield from measure_scans(bench, directory / "scans")
    yield from measure_drawings(bench, directory)
