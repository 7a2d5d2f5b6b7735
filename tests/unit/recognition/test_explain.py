import numpy as np
import pytest

from digitlab import NN, read_strokes
from digitlab.recognition.explain import (
    compute_integrated_gradients,
    find_nearest_examples,
    render_uncentered,
)
from synthetic_handwriting import make_strokes


def compute_centered_logit(nn, image, label_index):
    weighted_sums, _ = nn.feedforward(image.ravel())
    logits = weighted_sums[-1][:, 0]
    return logits[label_index] - logits.mean()


def test_integrated_gradients_sum_to_the_change_in_the_logit():
    nn = NN.pretrained()
    image = read_strokes(make_strokes("3")).digits[0].image
    expected = compute_centered_logit(nn, image, 3) - compute_centered_logit(nn, 0 * image, 3)
    assert compute_integrated_gradients(nn, image, 3).sum() == pytest.approx(expected, rel=0.1)


def test_nearest_example_of_a_training_image_is_itself(subset):
    image, _ = subset.training[777]
    assert find_nearest_examples(image, subset.training, 3)[0] == 777


def test_uncentered_digit_stays_in_its_corner_and_remains_legible():
    (digit,) = read_strokes(make_strokes("3", 10, 10, height=80)).digits
    on_small_page = render_uncentered(digit, (0, 0, 200, 200))
    assert on_small_page[:14, :11].sum() > 0.95 * on_small_page.sum()
    rows, _ = np.nonzero(render_uncentered(digit, (0, 0, 3000, 4000)) > 0.3)
    assert np.ptp(rows) > 9
