"""`data_loader.sample` on pairs, shuffled data sets and continuous targets."""

import random

import numpy as np
import pytest

from digitlab import Dataset, DigitlabError
from digitlab.data_loader import sample

NAMES = ("one", "two", "three")
INPUTS = np.linspace(0, 1, 60).reshape(30, 2)
LABELS = np.repeat([0, 1, 2], [20, 5, 5])


@pytest.mark.parametrize("one_hot_pairs", [False, True])
def test_a_list_of_pairs_gives_the_same_sample(one_hot_pairs):
    data = Dataset(INPUTS, LABELS, NAMES, one_hot_pairs=one_hot_pairs)
    assert np.array_equal(sample(list(data), 9).inputs, sample(data, 9).inputs)


def test_a_slice_of_a_shuffled_set_keeps_its_names_and_can_be_sampled():
    data = Dataset(INPUTS, LABELS, NAMES, one_hot_pairs=True, metadata={"source": "a"})
    random.Random(0).shuffle(data)
    subset = sample(data[:28], 9)
    assert (subset.names, subset.metadata) == (NAMES, {"source": "a"})
    assert np.bincount(subset.targets).tolist() == [3, 3, 3]
    assert np.array_equal((data[:0] + data[:4]).inputs, data.inputs[:4])


def test_targets_without_classes_can_be_sampled():
    subset = sample(Dataset(INPUTS, INPUTS), 7)
    assert len(subset) == 7 and np.array_equal(subset.inputs, subset.targets)


@pytest.mark.parametrize("size", [-1, 2.5])
def test_an_invalid_sample_size_raises(size):
    with pytest.raises(DigitlabError, match=f"size to be an integer.*{size}"):
        sample(Dataset(INPUTS, LABELS), size)
