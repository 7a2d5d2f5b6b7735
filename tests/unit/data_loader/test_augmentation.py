"""`data_loader.distort`."""

import numpy as np
import pytest

from digitlab import NN, DigitlabError
from digitlab.data_loader import distort
from digitlab.data_loader.augmentation import create_interpolation_matrices


@pytest.mark.parametrize(("count", "group"), [(1, 128), (301, 128), (300, 4)])
def test_distortions_change_images_but_not_their_labels(subset, count, group):
    data = subset.test[:count]
    X = data.inputs.T / np.float32(255)
    distorted = distort(X, np.random.default_rng(0), group)
    assert distorted.shape == X.shape and distorted.min() >= 0 and distorted.max() <= 1
    assert np.abs(distorted - X).mean() > 0.03
    assert np.mean(NN.pretrained().predict(distorted) == data.targets) > 0.95


@pytest.mark.parametrize("side", [2, 9, 28])
def test_interpolation_matrices_match_numpy_with_zero_padding(side):
    rng = np.random.default_rng(0)
    coordinates = rng.uniform(-3, side + 2, (2, side, side)).astype(np.float32)
    line = rng.random(side)
    expected = np.interp(coordinates, np.arange(-1, side + 1), np.pad(line, 1))
    actual = create_interpolation_matrices(coordinates, side, line.dtype) @ line
    np.testing.assert_allclose(actual, expected, atol=1e-5)


def test_distort_accepts_uint8_and_rejects_invalid_arguments(subset):
    pixels = subset.test.inputs[:9].T
    actual, expected = (distort(X, np.random.default_rng(0)) for X in (pixels, pixels / 255))
    np.testing.assert_allclose(actual, expected, atol=1e-5)
    with pytest.raises(DigitlabError, match=r"got \(784,\)"):
        distort(pixels[:, 0], np.random.default_rng(0))
    with pytest.raises(DigitlabError, match="group"):
        distort(pixels, np.random.default_rng(0), 0)
