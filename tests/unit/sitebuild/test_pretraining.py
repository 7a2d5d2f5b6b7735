"""The line network's sliding layer, CTC targets and training loop."""

import itertools

import numpy as np
import pytest

from digitlab import NN, Conv, Dataset
from digitlab.recognition.segment.line_network import SlidingDense
from sitebuild.pretrain import ctc, line_training


def test_sliding_layer_passes_the_gradient_check():
    class ReshapingSliding(SlidingDense):
        """Restores the input's shape, because `NN` flattens the input of a dense layer."""

        def weight_shape(self, shape):
            return super().weight_shape((2, 3, 5))

        def output_shape(self, shape):
            return super().output_shape((2, 3, 5))

        def forward(self, w, A, rng):
            return super().forward(w, A.reshape(2, 3, 5, -1), rng)

        def backward(self, w, cache, dZ):
            return super().backward(w, cache, dZ).reshape(30, -1)

    nn = NN([(1, 3, 5), Conv(2, 1), ReshapingSliding(4, 3, 3), 2], "tanh", seed=0)
    assert nn.check_backprop(Dataset(np.random.default_rng(0).normal(size=(3, 15)), [0, 1, 0]))


def test_ctc_targets_equal_the_sum_over_all_valid_alignments():
    class_count, column_count = 3, 6
    columns = range(column_count)
    rng = np.random.default_rng(0)
    probabilities = rng.dirichlet(np.ones(class_count), (column_count, 1)).transpose(2, 0, 1)
    labels = np.array([[1, 1, 2, ctc.BLANK, ctc.BLANK]])
    positions = np.array([[0.9, 2.9, 4.2, 0, 0]])

    def is_valid_alignment(alignment):
        groups = itertools.groupby(columns, key=alignment.__getitem__)
        runs = [list(run) for label, run in groups if label != ctc.BLANK]
        return [alignment[run[0]] for run in runs] == [1, 1, 2] and all(
            abs(column - positions[0, symbol_index]) < ctc.POSITION_TOLERANCE
            for symbol_index, run in enumerate(runs)
            for column in run
        )

    expected = np.zeros((class_count, column_count))
    for alignment in itertools.product(range(class_count), repeat=column_count):
        if is_valid_alignment(alignment):
            expected[alignment, columns] += probabilities[alignment, columns, 0].prod()
    targets, likelihoods = ctc.compute_ctc_targets(probabilities, labels, positions)
    assert likelihoods[0] == pytest.approx(expected[:, 0].sum())
    np.testing.assert_allclose(targets[..., 0], expected / likelihoods, atol=1e-6)


def test_saved_weights_are_within_half_a_quantization_step(tmp_path):
    shard = line_training.generate_shard(seed=0, line_count=40)
    stack = line_training.train_line_network(*shard, step_count=3)
    path = tmp_path / "line_network.npz"
    line_training.save_quantized_weights(stack, path)

    assert path.stat().st_size < 300_000
    with np.load(path) as arrays:
        for l, (_, w) in enumerate(stack):
            if w is not None:
                quantized, scale = arrays[f"w{l}"], arrays[f"scale{l}"]
                assert quantized.dtype == np.int8
                assert (np.abs(quantized * scale - w) <= 0.501 * scale).all()
