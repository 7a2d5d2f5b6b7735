"""The training loop and the optimizers, against their formulas."""

import math

import numpy as np
import pytest

from digitlab import NN, Dataset, data_loader
from digitlab.nn import DivergedError, Recipe, Trainer
from digitlab.nn.trainer import observe_steps

DATA = Dataset(np.random.default_rng(0).normal(size=(12, 5)), np.arange(12) % 3)


def compute_reference_factor(schedule, progress):
    if schedule == "constant":
        return 1
    if progress < 0.15:
        return progress / 0.15
    return math.cos(math.pi / 2 * (progress - 0.15) / 0.85) ** 2


@pytest.mark.parametrize("schedule", ["constant", "warmup_decay"])
@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adam"])
@pytest.mark.filterwarnings("ignore:The network does no better than guessing")
def test_full_batch_steps_match_the_published_update_rules(optimizer, schedule):
    nn = NN([5, 4, 3], "tanh", "softmax", seed=0, dtype="float64")
    reference = nn.copy()
    nn.train(DATA, 10, 99, 0.05, optimiser=optimizer, schedule=schedule, weight_decay=0.1)
    velocity, m, v = [0, 0], [0, 0], [0, 0]
    for t in range(1, 11):
        eta = 0.05 * compute_reference_factor(schedule, (t - 0.5) / 10)
        for l, g in enumerate(reference.backprop(DATA.inputs.T, DATA.targets)):
            velocity[l] = 0.9 * velocity[l] + g
            m[l] = 0.9 * m[l] + 0.1 * g
            v[l] = 0.999 * v[l] + 0.001 * g * g
            m_hat, v_hat = m[l] / (1 - 0.9**t), v[l] / (1 - 0.999**t)
            directions = {"sgd": g, "momentum": velocity[l], "adam": m_hat / (v_hat**0.5 + 1e-8)}
            reference.w[l][:, 1:] *= 1 - eta * 0.1
            reference.w[l] -= eta * directions[optimizer]
    for actual, expected in zip(nn.w, reference.w, strict=True):
        np.testing.assert_allclose(actual, expected, atol=1e-10)


def test_gradient_accumulated_over_chunks_equals_the_full_gradient(subset):
    data, nn = subset.training[:1300], NN([784, 8, 10], seed=0, dtype="float64")
    assert nn.chunk_size < len(data)
    expected_w = nn.w[0] - nn.backprop(data.inputs.T, data.targets)[0]
    expected_cost = nn.cost(data)
    assert nn.train(data, 1, len(data), 1, full_cost=False) == [pytest.approx(expected_cost)]
    np.testing.assert_allclose(nn.w[0], expected_w, atol=1e-12)


@pytest.mark.parametrize("batch_size", [1, 7, 50, 130, 999])
def test_each_epoch_visits_every_example_once_in_a_new_order(batch_size):
    data = Dataset(np.arange(300.0)[:, None] / 300, np.arange(300) % 2)
    visited = []

    def record_inputs(X, rng):
        visited.extend(X[0].tolist())
        return X

    trainer = Trainer(NN([1, 1], dtype="float64"), data, Recipe(2, batch_size, 0.01), record_inputs)
    while not trainer.done:
        trainer.step()
    assert sorted(visited[:300]) == sorted(visited[300:]) == data.inputs[:, 0].tolist()
    assert visited[:300] != visited[300:] and trainer.examples_seen == 600


@pytest.mark.filterwarnings("ignore:The network does no better than guessing")
def test_seed_determines_a_run_without_changing_the_data_or_the_global_generator(subset):
    data = subset.training[:200]
    original_inputs, rng_state = data.inputs.copy(), np.random.get_state()[1].copy()

    def train_weights(seed, epoch_counts):
        nn = NN([784, 8, 10], seed=seed)
        for epochs in epoch_counts:
            nn.train(data, epochs, 10, 1, augment=data_loader.distort)
        return nn.w[0].tobytes()

    assert train_weights(1, [2]) == train_weights(1, [2]) == train_weights(1, [1, 1])
    assert train_weights(1, [2]) != train_weights(2, [2])
    assert (data.inputs == original_inputs).all()
    assert (np.random.get_state()[1] == rng_state).all()


def test_single_output_learns_xor():
    pairs = [([0, 0], 0), ([0, 1], 1), ([1, 0], 1), ([1, 1], 0)]
    nn = NN([2, 6, 1], "tanh", seed=0)
    nn.train(pairs, 400, 4, 1)
    assert [nn.predict(x) for x, _ in pairs] == [0, 1, 1, 0] and nn.evaluate(pairs) == 4


def test_training_on_new_label_names_renames_the_outputs():
    nn = NN([5, 3], seed=0)
    nn.epochs_trained = 1
    Trainer(nn, Dataset(DATA.inputs, DATA.targets, "abc"), Recipe(1, 4, 0.1))
    assert nn.names == ("a", "b", "c")


@pytest.mark.parametrize(("eta", "epochs"), [(1e3, 3), (1e38, 3), (1e38, 1)])
def test_divergence_raises_and_restores_good_weights(eta, epochs):
    nn = NN([5, 8, 3], "linear", "softmax", seed=0)
    initial_cost = nn.cost(DATA)
    with pytest.raises(DivergedError, match="Try a learning rate of"):
        nn.train(DATA, epochs, 12, eta)
    assert nn.cost(DATA) <= initial_cost


def test_poor_result_issues_a_warning(subset):
    with pytest.warns(UserWarning, match="copies of one another"):
        NN([784, 8, 10], "relu", "softmax", "zeros").train(subset.training[:2000], 1, 10, 0.1)


def test_early_stopping_restores_the_best_epoch(subset):
    nn, validation = NN([784, 30, 10], "relu", seed=0), subset.validation[:300]
    scores = []

    def record_score(epoch, cost):
        scores.append(nn.evaluate(validation))

    data = subset.training[:100]
    nn.train(data, 200, 10, 0.2, stop_at_best=validation, patience=3, on_epoch=record_score)
    assert len(scores) == np.argmax(scores) + 4 and nn.evaluate(validation) == max(scores)


def test_steps_are_observed_only_inside_the_with_block():
    trainer = Trainer(NN([5, 3], seed=0), DATA, Recipe(1, 4, 0.1))
    observed_costs = []
    trainer.step()
    with observe_steps(lambda observed: observed_costs.append(observed.batch_cost)):
        cost = trainer.step()
    trainer.step()
    assert observed_costs == [cost]
