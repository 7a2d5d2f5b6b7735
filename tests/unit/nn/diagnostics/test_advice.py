"""Advice names the setting at fault, and following it reduces the validation error."""

import pytest

from digitlab.app.training.settings import (
    PRESETS,
    create_network,
    create_recipe,
    parse_settings,
)
from digitlab.nn import DivergedError, Trainer
from digitlab.nn.diagnostics.advice import diagnose_training

# About 100 steps of each preset, the minimum for most advice.
SHORT_RUNS = {
    "quick": {"examples": 800, "epochs": 4},
    "classic": {"examples": 1000, "epochs": 10},
    "shallow": {"examples": 200, "epochs": 100},
    "accurate": {"examples": 1000, "epochs": 10, "hidden": [64]},
    "convolution": {"examples": 400, "epochs": 2, "batch": 8},
}
SINGLE_EXAMPLES = {"batch": 1, "examples": 300, "epochs": 1}
RATE_TOO_HIGH = {"diverged", "dead", "saturated", "rising", "high_rate"}
MAX_ERROR_RATIO = 0.85  # the validation error after following the advice, relative to before

# Each row is a preset, a bad setting, and the advice codes that name its cause.
CASES = [
    *(
        (preset, change, codes)
        for preset in PRESETS
        for change, codes in [
            ({"eta": 40 * parse_settings(PRESETS[preset])["eta"]}, RATE_TOO_HIGH),
            ({"eta": 1e-6}, {"unmoved"}),
            ({"init": "zeros"}, {"identical"}),
            ({"hidden": [1]}, {"narrow"}),
        ]
    ),
    ("quick", {"eta": 500}, {"diverged"}),
    ("quick", {"weight_decay": 1}, {"decay"}),
    ("quick", {"optimiser": "adam"}, RATE_TOO_HIGH),
    ("quick", SINGLE_EXAMPLES, RATE_TOO_HIGH),
    ("classic", {"eta": 3000}, {"diverged"}),
    ("classic", {"weight_decay": 0.1}, {"decay"}),
    ("classic", {"optimiser": "adam"}, RATE_TOO_HIGH),
    ("classic", {"activation": "relu"}, RATE_TOO_HIGH),
    ("classic", {"init": "small"}, RATE_TOO_HIGH),
    ("classic", {"hidden": [16] * 10}, {"faded"}),
    ("classic", SINGLE_EXAMPLES, RATE_TOO_HIGH),
    ("shallow", {"weight_decay": 1}, {"decay"}),
    ("shallow", {"hidden": [32] * 5}, {"initial_scale"}),
    ("shallow", SINGLE_EXAMPLES, RATE_TOO_HIGH),
    ("accurate", {"weight_decay": 1}, {"decay"}),
    ("accurate", SINGLE_EXAMPLES, RATE_TOO_HIGH),
    ("convolution", {"eta": 5}, RATE_TOO_HIGH),
    # In a short run, a larger decay stands for the total shrinkage of the preset's 7,815 steps.
    ("convolution", {"eta": 0.2, "weight_decay": 0.5}, RATE_TOO_HIGH),
    ("convolution", {"init": "normal"}, {"initial_scale"}),
    ("convolution", {"optimiser": "sgd"}, {"unmoved"}),
    ("convolution", {"activation": "sigmoid"}, {"deep_sigmoid"}),
]


def run_training(subset, values):
    """Return the validation accuracy and the advice or divergence error, if any."""
    settings = parse_settings(values)
    data, validation = subset.training[: settings["examples"]], subset.validation[:300]
    trainer = Trainer(create_network(settings, data), data, create_recipe(settings))
    try:
        while not trainer.done:
            trainer.step()
        advice = diagnose_training(trainer)
    except DivergedError as error:
        advice = error
    return trainer.nn.evaluate(validation) / len(validation), advice


def apply_advice(values, advice):
    """Make the change that the message states, and no other."""
    if advice.code == "faded":
        assert "fewer layers" in str(advice)
        return values | {"hidden": values["hidden"][:1]}
    if advice.code == "deep_sigmoid":
        assert '"relu" activation with the "he" initialisation' in str(advice)
        return values | {"activation": "relu", "init": "he"}
    name = {
        "decay": "weight_decay",
        "identical": "init",
        "initial_scale": "init",
        "narrow": "hidden",
    }.get(advice.code, "eta")
    suggestion = str(advice).rpartition(" Try ")[2]
    for word in suggestion.replace('"', "").rstrip(".").split():
        if word[0].isdigit() or word in ("he", "xavier"):
            return values | {name: word}
    pytest.fail(f"The advice gives no value for {name}: {advice}")


@pytest.mark.parametrize("preset", PRESETS)
def test_an_unchanged_preset_gets_no_advice(subset, preset):
    accuracy, advice = run_training(subset, PRESETS[preset] | SHORT_RUNS[preset])
    assert advice is None and accuracy > 0.7


@pytest.mark.parametrize(
    ("preset", "change", "expected_codes"),
    CASES,
    ids=lambda value: str(sorted(value) if isinstance(value, set) else value),
)
def test_advice_names_the_cause_and_following_it_helps(subset, preset, change, expected_codes):
    values = PRESETS[preset] | SHORT_RUNS[preset] | change
    accuracy, advice = run_training(subset, values)
    assert advice and advice.code in expected_codes
    new_accuracy, _ = run_training(subset, apply_advice(values, advice))
    assert 1 - new_accuracy < MAX_ERROR_RATIO * (1 - accuracy)
