"""The stored keys of an optimizer's state, and the migration of Adam's earlier form."""

import numpy as np
import pytest

from digitlab import NN, Dataset
from digitlab.nn import Recipe, Trainer
from digitlab.nn.serialization.optimizer_state import (
    restore_optimizer_state,
    serialize_optimizer_state,
)

DATA = Dataset(np.random.default_rng(0).normal(size=(12, 5)), np.arange(12) % 3)


def create_trainer(optimizer):
    return Trainer(NN([5, 3], seed=0), DATA, Recipe(1, len(DATA), 0.1, optimizer))


@pytest.mark.parametrize(
    ("optimizer", "expected_keys"),
    [("sgd", []), ("momentum", ["memory0_0"]), ("adam", ["exp_avg0", "exp_avg_sq0"])],
)
def test_state_round_trips_exactly_under_fixed_keys(optimizer, expected_keys):
    trainer, restored = create_trainer(optimizer), create_trainer(optimizer)
    trainer.step()
    arrays = serialize_optimizer_state(trainer)
    assert list(arrays) == expected_keys
    restore_optimizer_state(restored, arrays)
    np.testing.assert_array_equal(restored.optimizer_state, trainer.optimizer_state)


def test_decayed_sums_are_converted_to_moving_averages():
    trainer, restored = create_trainer("adam"), create_trainer("adam")
    (grad,) = trainer.nn.backprop(DATA.inputs.T, DATA.targets)
    trainer.step()
    restore_optimizer_state(restored, {"memory0_0": grad, "memory0_1": grad * grad})
    np.testing.assert_allclose(restored.optimizer_state, trainer.optimizer_state, rtol=1e-3)
