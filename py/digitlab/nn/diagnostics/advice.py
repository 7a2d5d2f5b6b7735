"""The diagnosis of a poor training result, for `NN.train` and for the page.

Stored runs hold the codes and value names of these messages, so they must not change.
"""

from math import inf, log2, sqrt

import numpy as np

from ..errors import Advice
from ..trainer import Trainer
from .learning_rates import UPDATE_SCALES, round_significant, suggest_lower_rate
from .run_statistics import RunStatistics, compute_duplicate_fraction, compute_rms

# The thresholds are empirical: tests/unit/nn/diagnostics/test_advice.py holds their cases.
MIN_STEPS = 100  # before this, a low accuracy is normal
GOOD_SKILL, POOR_SKILL = 0.88, 0.55  # fractions of the gap from the baseline accuracy to 1
MAX_INPUT_MAGNITUDE = 100
MAX_DUPLICATE_FRACTION = 0.5
MAX_DEAD_FRACTION, MAX_SATURATED_FRACTION = 0.85, 0.95
HIGH_RATE_RATIO = 15  # relative to the reference rate; the presets reach 10
REFERENCE_BATCH_SIZE = 32  # the smallest that the reference rate suits
MIN_RELATIVE_CHANGE = 0.1  # of the weights of the layer that changed most
MAX_INITIAL_SCALE = 1000  # a product over the layers, as is its effect on the outputs
VANISHING_CHANGE_RATIO = 0.01  # the first layer's relative change over the last layer's
MAX_MEANINGFUL_CHANGE = 1000  # above this, a layer started at zero or has diverged
MAX_COST_RISE, MAX_EARLY_COST_RISE = 1.5, 3  # relative to the lowest cost; early costs are noisy
SIGNIFICANT_STANDARD_ERRORS = 3
# Weight decay, in units of the optimizer's update scale.
SUGGESTED_DECAY, NOTICEABLE_DECAY, HIGH_DECAY = 1e-4, 0.002, 0.02
MAX_TOTAL_DECAY = 3  # eta * weight_decay * steps; this shrinks a weight to e⁻³ = 5%


def _has_enough_steps(run: RunStatistics) -> bool:
    return run.trainer.steps >= MIN_STEPS and run.trainer.is_warmed_up


def _is_rate_high(run: RunStatistics) -> bool:
    trainer = run.trainer
    # Smaller batches need lower rates: in proportion for SGD, by the square root for Adam.
    exponent = 0.5 if trainer.recipe.optimiser == "adam" else 1
    batch_factor = min(1, trainer.batch_size / REFERENCE_BATCH_SIZE) ** exponent
    return trainer.recipe.eta > HIGH_RATE_RATIO * batch_factor * trainer.reference_rate


def _has_dead_units(run: RunStatistics) -> bool:
    is_relu = run.nn.hidden_activation.is_piecewise_linear
    return is_relu and run.max_inactive_fraction > MAX_DEAD_FRACTION


def _has_saturated_units(run: RunStatistics) -> bool:
    return run.max_inactive_fraction > MAX_SATURATED_FRACTION


def _suggest_init(run: RunStatistics) -> str:
    return "he" if run.nn.hidden_activation.is_piecewise_linear else "xavier"


def _suggest_rate(run: RunStatistics) -> float:
    return suggest_lower_rate(run.trainer.recipe.eta, run.trainer.reference_rate)


def _check_input_scale(run: RunStatistics) -> Advice | None:
    inputs = run.sample.inputs
    if inputs.dtype == np.uint8 or (largest := float(np.abs(inputs).max())) <= MAX_INPUT_MAGNITUDE:
        return None
    return Advice(
        "unscaled",
        "The inputs reach {largest}, and a network learns best from inputs of about 1. If they "
        "are pixels, divide them by 255.",
        largest=round_significant(largest, 3),
    )


def _check_symmetry(run: RunStatistics) -> Advice | None:
    for w, initial in zip(run.nn.w[:-1], run.trainer.initial_weights[:-1], strict=True):
        if np.ptp(initial) == 0 and compute_duplicate_fraction(w) > MAX_DUPLICATE_FRACTION:
            return Advice(
                "identical",
                "The hidden units are copies of one another. Their weights started at zero, so "
                'they all get the same gradient. Try the "{init}" initialisation.',
                init=_suggest_init(run),
            )
    return None


def _check_weight_decay(run: RunStatistics) -> Advice | None:
    # Weights settle where decay balances the optimizer's update. Both are proportional to eta, so
    # the balance depends on weight_decay / update_scale alone.
    recipe = run.trainer.recipe
    weight_decay, update_scale = float(recipe.weight_decay), UPDATE_SCALES[recipe.optimiser]
    relative_decay = weight_decay / update_scale
    total_decay = recipe.eta * weight_decay * run.trainer.steps
    rms = compute_rms(run.nn.w[0][:, 1:])
    initial_rms = compute_rms(run.trainer.initial_weights[0][:, 1:])
    has_shrunk = relative_decay >= NOTICEABLE_DECAY and rms < initial_rms / 2
    is_decay_high = relative_decay >= HIGH_DECAY and total_decay > MAX_TOTAL_DECAY
    if not (has_shrunk or is_decay_high):
        return None
    # Dead or saturated units have no gradient, so any decay shrinks their weights. After a high
    # learning rate that is an effect, not the cause.
    if _is_rate_high(run) and (_has_dead_units(run) or _has_saturated_units(run)):
        return None
    return Advice(
        "decay",
        "A weight decay of {decay} pulls the weights to zero faster than they can learn: the "
        "first layer's are now about {size} in size. Try a weight decay of {suggestion}.",
        decay=weight_decay,
        size=round_significant(rms),
        suggestion=round_significant(min(weight_decay / 100, SUGGESTED_DECAY * update_scale)),
    )


def _check_weight_change(run: RunStatistics) -> Advice | None:
    if not _has_enough_steps(run) or max(run.relative_changes) >= MIN_RELATIVE_CHANGE:
        return None
    recipe, reference_rate = run.trainer.recipe, run.trainer.reference_rate
    eta, init = float(recipe.eta), _suggest_init(run)
    is_scale_normal = 1 / MAX_INITIAL_SCALE < run.compute_initial_scale(init) < MAX_INITIAL_SCALE
    if is_scale_normal or eta < reference_rate / 3:
        # Recipe requires eta * weight_decay < 1.
        max_rate = 0.5 / recipe.weight_decay if recipe.weight_decay else inf
        return Advice(
            "unmoved",
            "The weights have hardly moved: by {percent}% of their size. A learning rate of {eta} "
            "is too low for a run of this length. Try {suggestion}.",
            percent=round_significant(100 * max(run.relative_changes)),
            eta=eta,
            suggestion=round_significant(min(max(3 * eta, reference_rate), max_rate)),
        )
    if run.nn.activation == "sigmoid":
        return Advice(
            "deep_sigmoid",
            "The weights have hardly moved: a network this deep learns slowly with sigmoid "
            'units. Try the "relu" activation with the "he" initialisation.',
        )
    return Advice(
        "initial_scale",
        "The weights have hardly moved, because their initial scale does not suit this "
        'network: each layer multiplies the mismatch. Try the "{init}" initialisation.',
        init=init,
    )


def _check_vanishing_gradient(run: RunStatistics) -> Advice | None:
    changes = run.relative_changes
    if not _has_enough_steps(run) or len(changes) <= 2:
        return None
    if changes[0] < VANISHING_CHANGE_RATIO * changes[-1] and changes[-1] < MAX_MEANINGFUL_CHANGE:
        return Advice(
            "faded",
            "The first layer has hardly moved, though the last has: the gradient vanishes in the "
            "backward pass. Try fewer layers, or ReLU with He initialisation.",
        )
    return None


def _check_layer_width(run: RunStatistics) -> Advice | None:
    if not _has_enough_steps(run) or run.has_reached_skill(POOR_SKILL) or _is_rate_high(run):
        return None
    class_count = run.nn.output_size
    if run.min_hidden_width >= log2(class_count):
        return None
    return Advice(
        "narrow",
        "A hidden layer of width {width} is too narrow to separate {class_count} classes. "
        "Try a width of {suggestion}.",
        width=run.min_hidden_width,
        class_count=class_count,
        suggestion=max(32, class_count),
    )


def _check_inactive_units(run: RunStatistics) -> Advice | None:
    if _has_dead_units(run):
        return Advice(
            "dead",
            "{percent}% of a hidden layer's units are dead: no example activates them. Steps "
            "that are too large cause this. Try a learning rate of {suggestion} instead of {eta}.",
            percent=round(100 * run.max_inactive_fraction),
            suggestion=_suggest_rate(run),
            eta=float(run.trainer.recipe.eta),
        )
    if _has_saturated_units(run):
        return Advice(
            "saturated",
            "{percent}% of a hidden layer's outputs are saturated, where the derivative is nearly "
            "zero. Steps that are too large cause this. Try a learning rate of {suggestion} "
            "instead of {eta}.",
            percent=round(100 * run.max_inactive_fraction),
            suggestion=_suggest_rate(run),
            eta=float(run.trainer.recipe.eta),
        )
    return None


def _check_cost_rise(run: RunStatistics) -> Advice | None:
    trainer = run.trainer
    costs = trainer.epoch_costs or [trainer.batch_cost]
    lowest_cost = min(*costs, trainer.divergence_monitor.initial_cost)
    cost = max(run.nn.cost(run.sample), costs[-1])
    max_rise = MAX_COST_RISE if _has_enough_steps(run) else MAX_EARLY_COST_RISE
    if not cost > max_rise * lowest_cost:
        return None
    return Advice(
        "rising",
        "The cost has risen from {lowest} to {cost}: the steps overshoot. Try a learning rate "
        "of {suggestion} instead of {eta}.",
        suggestion=_suggest_rate(run),
        lowest=round_significant(lowest_cost, 3),
        cost=round_significant(cost, 3),
        eta=float(trainer.recipe.eta),
    )


def _check_final_accuracy(run: RunStatistics) -> Advice | None:
    if not run.trainer.done or run.has_reached_skill(POOR_SKILL):
        return None
    if _has_enough_steps(run) and _is_rate_high(run):
        return Advice(
            "high_rate",
            "The training accuracy is only {percent}%, and a learning rate of {eta} is high for "
            "this optimiser and mini-batch size. Try {suggestion}.",
            percent=round(100 * run.accuracy),
            eta=float(run.trainer.recipe.eta),
            suggestion=_suggest_rate(run),
        )
    baseline = run.baseline_accuracy
    standard_error = sqrt(baseline * (1 - baseline) / len(run.sample))
    if run.accuracy <= baseline + SIGNIFICANT_STANDARD_ERRORS * standard_error < 1:
        return Advice(
            "guessing",
            "The network does no better than guessing. Train it for longer; if that does not "
            "help, check that the labels belong to the examples.",
        )
    if not _has_enough_steps(run):
        return None
    return Advice(
        "weak",
        "The training accuracy is only {percent}%. Try more epochs, more hidden units or another "
        "learning rate.",
        percent=round(100 * run.accuracy),
    )


# Causes come before the symptoms that they also produce.
CHECKS = (
    _check_input_scale,
    _check_symmetry,
    _check_weight_decay,
    _check_weight_change,
    _check_vanishing_gradient,
    _check_layer_width,
    _check_inactive_units,
    _check_cost_rise,
    _check_final_accuracy,
)


def diagnose_training(trainer: Trainer) -> Advice | None:
    """Return the first advice that applies; None if the run is good or it is too early to say."""
    run = RunStatistics(trainer)
    if run.has_reached_skill(GOOD_SKILL):
        return None
    for check in CHECKS:
        if advice := check(run):
            return advice
    return None
