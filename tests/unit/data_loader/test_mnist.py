"""Loading MNIST, and sampling from it."""

import numpy as np

from digitlab import data_loader


def test_mnist_has_the_published_sizes_and_labels(mnist):
    assert [len(data) for data in mnist] == [50_000, 10_000, 10_000]
    x, y = mnist.training[0]
    assert x.shape == (784, 1) and (x.min(), x.max()) == (0, 1)
    np.testing.assert_array_equal(y, data_loader.label_2_vec(5))
    assert [y for _, y in mnist.test[:5]] == [7, 2, 1, 0, 4]
    assert mnist.validation[-1][1] == 8


def test_samples_are_balanced_random_and_nested(mnist):
    small, large = data_loader.sample(mnist.test, 200), data_loader.sample(mnist.test, 2000)
    assert np.bincount(large.targets).tolist() == [200] * 10
    assert (small.inputs == large.inputs[:200]).all()
    first_half = {image.tobytes() for image in mnist.test.inputs[:5000]}
    assert 900 < sum(image.tobytes() in first_half for image in large.inputs) < 1100
