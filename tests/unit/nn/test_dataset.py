"""Validation and shuffling in `Dataset`."""

import random

import numpy as np
import pytest

from digitlab import NN, Dataset, DigitlabError

NAMES = ("one", "two", "three")
INPUTS = np.linspace(0, 1, 60).reshape(30, 2)
LABELS = np.repeat([0, 1, 2], [20, 5, 5])


def test_every_label_needs_a_name():
    with pytest.raises(DigitlabError, match="from 0 to 2, but got labels from 1 to 3.*subtract 1"):
        Dataset(INPUTS, LABELS + 1, NAMES)
    with pytest.raises(DigitlabError, match=r"names to have shape \(4,\), but got \(3,\)"):
        Dataset(INPUTS, np.eye(4)[LABELS + 1], NAMES)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_unscaled_float_pixels_raise(subset, dtype):
    pixels = subset.test.inputs[:5].astype(dtype)
    for use_pixels in (
        lambda: Dataset(pixels, [0] * 5),
        lambda: NN.pretrained().predict(pixels.T),
        lambda: NN.pretrained().evaluate([(x, 0) for x in pixels]),
    ):
        with pytest.raises(DigitlabError, match=f"{dtype}.*Divide them by 255"):
            use_pixels()


def test_tabular_floats_in_the_pixel_range_are_accepted():
    heights = np.linspace(140, 210, 200).reshape(100, 2)
    assert np.array_equal(Dataset(heights, [0] * 100).inputs, heights)
    assert NN([2, 2], seed=0).predict(heights.T).shape == (100,)


def test_shuffle_permutes_like_a_list_and_leaves_shared_arrays_unchanged(subset):
    source = subset.training
    data, original_inputs = source[:300], source.inputs[:300].copy()
    data.one_hot_pairs = True
    order = list(range(300))
    for sequence in data, order:
        random.Random(1).shuffle(sequence)
    assert [y.argmax() for _, y in data[5:9]] == source.targets[order[5:9]].tolist()
    assert data[:0].inputs.shape == (0, 784)
    assert np.array_equal(data.inputs, original_inputs[order]) and data.names == source.names
    assert np.array_equal(data.targets, source.targets[order])
    assert np.array_equal(source.inputs[:300], original_inputs)
