"""Hypothesis strategies for small networks of every built-in layer, and data that fits them."""

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from digitlab import NN, Conv, Dataset, DigitlabError, Dropout, MaxPool
from digitlab.nn.activations import ACTIVATIONS
from digitlab.nn.losses import OUTPUTS

LENET_LAYERS = [784, Conv(8, 5), MaxPool(2), Conv(16, 5), MaxPool(2), Dropout(0.2), 128, 10]
IMAGE_LAYERS = st.one_of(
    st.builds(Conv, st.integers(1, 3), st.integers(1, 4), st.integers(0, 3)),
    st.builds(MaxPool, st.integers(1, 3)),
    st.builds(Dropout, st.just(0.3)),
)


@st.composite
def generate_networks(draw, dtype="float64"):
    input_shape = draw(st.tuples(st.integers(1, 3), st.integers(3, 8), st.integers(3, 8)))
    image_layers = draw(st.lists(IMAGE_LAYERS, min_size=1, max_size=4))
    dense_layers = draw(st.lists(st.integers(1, 4), max_size=1))
    activation = draw(st.sampled_from(list(ACTIVATIONS)))
    output = draw(st.sampled_from(list(OUTPUTS)))
    layers = [input_shape, *image_layers, *dense_layers, 3]
    try:
        nn = NN(layers, activation, output, "he", draw(st.integers(0, 99)), dtype)
    except DigitlabError:
        assume(False)
    for w in nn.w:
        w[:, 0] = np.random.default_rng(0).normal(0, 0.3, len(w))
    return nn


def create_random_dataset(nn, example_count=3):
    rng = np.random.default_rng(nn.seed)
    inputs = rng.normal(size=(example_count, nn.input_size))
    return Dataset(inputs, rng.integers(nn.output_size, size=example_count))
