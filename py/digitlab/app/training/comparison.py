"""Plans and trains a comparison: runs that differ in one setting, each with several seeds."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TypedDict

from ...fields import FieldValue
from ...nn import DigitlabError
from ...nn.activations import ACTIVATIONS
from ...nn.diagnostics.learning_rates import UPDATE_SCALES, round_significant
from ..protocol import Job, endpoint
from ..session import MNIST_ID, SLICE_SECONDS, Session
from .controls import check_settings, needs_all_mnist
from .runs import create_run
from .settings import SettingsInput, TrainingSettings

SUGGESTION_COUNT = 3
SEED_COUNT = 2**32  # the number of valid seeds; consecutive seeds wrap around
BASE_WEIGHT_DECAY = 0.001  # for SGD; suggestions centre on it when the settings have no decay


class ComparisonPlan(TypedDict):
    runs: list[TrainingSettings]
    needs_all_mnist: bool


class ComparisonResult(TypedDict):
    """One finished run. `validation_accuracies[i]` was measured after `epochs[i]` epochs."""

    settings: TrainingSettings
    layers: list[int | str]
    epochs: list[float]
    validation_accuracies: list[float]
    validation_accuracy: float | None  # of the final weights; None if the run diverged
    test_accuracy: float | None  # None if the run diverged or there is no test set
    elapsed_seconds: float


def _list_candidates(settings: TrainingSettings) -> dict[str, Sequence[FieldValue]]:
    """Return each setting's current value and then its alternatives, in order of preference."""
    hidden, eta, epochs = settings["hidden"], settings["eta"], settings["epochs"]
    widths = [layer for layer in hidden if isinstance(layer, int)]
    narrower = [max(1, layer // 8) if isinstance(layer, int) else layer for layer in hidden]
    deeper = [*hidden, max(1, widths[-1] // 2) if widths else 64]

    example_count = settings["examples"]
    batch_size = min(settings["batch"], example_count)
    batch_sizes = [batch_size // 4, batch_size * 4, batch_size // 16, batch_size * 16]
    subset_sizes = [int(round_significant(example_count / divisor, 1)) for divisor in (10, 3)]

    decay = settings["weight_decay"] or BASE_WEIGHT_DECAY * UPDATE_SCALES[settings["optimiser"]]
    decays = [round_significant(decay * factor, 3) for factor in (1, 10, 0.1)]

    initializers = ["zeros", "normal", "xavier", "he"]
    if settings["init"] == "auto":
        default_initializer = ACTIVATIONS[settings["activation"]].default_init
        initializers = [name for name in initializers if name != default_initializer]
    return {
        "eta": [eta, *(round_significant(eta * factor, 3) for factor in (0.1, 3, 0.3, 10))],
        "hidden": [hidden, narrower, deeper],
        "batch": [settings["batch"], *(size for size in batch_sizes if size <= example_count)],
        "activation": [settings["activation"], "sigmoid", "relu", "tanh"],
        # The runs share one learning rate, and a rate that suits SGD is far too high for Adam.
        "optimiser": [settings["optimiser"], "sgd", "momentum"],
        "init": [settings["init"], *initializers],
        "output": [settings["output"], "sigmoid", "softmax"],
        "schedule": [settings["schedule"], "constant", "warmup_decay"],
        "weight_decay": [settings["weight_decay"], 0.0, *decays],
        "examples": [example_count, *subset_sizes],
        "epochs": [epochs, epochs // 10, epochs // 3, epochs * 3, epochs * 10],
        "distort": [settings["distort"], False, True],
    }


@endpoint
def suggest_values(
    session: Session, values: SettingsInput, dataset_id: str
) -> dict[str, list[FieldValue]]:
    """Return, for each setting that can be compared, its value and up to two valid alternatives.

    Raises:
        DigitlabError: If `values` are not valid settings.
    """
    settings = check_settings(session, values, dataset_id)
    suggestions = {}
    for name, candidates in _list_candidates(settings).items():
        accepted: list[FieldValue] = []
        for candidate in candidates:
            if len(accepted) < SUGGESTION_COUNT and candidate not in accepted:
                with suppress(DigitlabError):
                    check_settings(session, {**settings, name: candidate}, dataset_id)
                    accepted.append(candidate)
        # Lists of layers have no order. The values of any other setting have one type.
        suggestions[name] = accepted if name == "hidden" else sorted(accepted)
    return suggestions


@endpoint
def plan_comparison(
    session: Session,
    values: SettingsInput,
    dataset_id: str,
    setting_name: str,
    setting_values: Sequence[FieldValue],
    seed_count: int,
) -> ComparisonPlan:
    """Return the settings of every run, ordered by seed and without duplicates.

    Args:
        session: The worker's session.
        values: The settings that the runs share. Their seed is the first seed.
        dataset_id: The data set to train on.
        setting_name: The setting to vary.
        setting_values: Its values, possibly as the user typed them.
        seed_count: The number of runs for each value.

    Raises:
        DigitlabError: If any run's settings are invalid, or the data has no validation set.
    """
    if dataset_id != MNIST_ID and not session.datasets[dataset_id].validation:
        raise DigitlabError("comparison_needs_validation", "This data has no validation examples.")
    first_seed = check_settings(session, values, dataset_id)["seed"]
    runs: list[TrainingSettings] = []
    for seed in range(first_seed, first_seed + seed_count):
        for value in setting_values:
            changes = {setting_name: value, "seed": seed % SEED_COUNT}
            settings = check_settings(session, {**values, **changes}, dataset_id)
            if settings not in runs:
                runs.append(settings)
    return {
        "runs": runs,
        "needs_all_mnist": any(needs_all_mnist(session, run, dataset_id) for run in runs),
    }


@endpoint
def train_comparison_run(
    session: Session, values: SettingsInput, dataset_id: str
) -> Job[None, ComparisonResult]:
    """Train one run to its end. The session's own run is not affected."""
    run = create_run(session, values, dataset_id)
    run.snapshots.disable()
    while run.train_for(SLICE_SECONDS):
        yield None
    yield from run.evaluate_current_weights()

    report = run.create_report()
    curve = report["history"]["validation_accuracy"]
    validation = None if report["failure"] else report["current_validation"]
    correct_count, test_size = report["test_correct_count"], report["test_size"]
    test_accuracy = correct_count / test_size if correct_count is not None and test_size else None
    return {
        "settings": report["settings"],
        "layers": report["layers"],
        "epochs": curve["epochs"].tolist(),
        "validation_accuracies": curve["values"].tolist(),
        "validation_accuracy": validation["accuracy"] if validation else None,
        "test_accuracy": test_accuracy,
        "elapsed_seconds": report["elapsed_seconds"],
    }
