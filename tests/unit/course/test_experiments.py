"""The course's experiments: each verdict must agree with the measurements and the settings."""

import json
import re
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from chapter_texts import parse_fences
from digitlab.course import Chart, Context, Outcome, catalog
from digitlab.course.race import find_best, find_worst, is_ahead
from digitlab.course.toy_problems import sample_points
from digitlab.data_loader import Splits
from digitlab.fields import parse_fields
from message_catalogs import get_placeholders
from synthetic_handwriting import make_photo

EXPERIMENTS = {
    name: experiment
    for chapter in catalog.load_chapters().values()
    for name, experiment in chapter.experiments.items()
}
SAVED_RECORDS = json.loads(
    (Path(__file__).parents[2] / "stored/outcomes-0.2.0.json").read_text("utf-8")
)
# Dense around a few values, so that ties and near ties are common.
ACCURACIES = st.one_of(st.integers(0, 1000), st.integers(635, 650)).map(lambda n: n / 10)
few_examples = hypothesis_settings(max_examples=40)


def get_module(name):
    return import_module(EXPERIMENTS[name].run.__module__)


def get_texts(name):
    [chapter] = [
        chapter for chapter in catalog.load_chapters().values() if name in chapter.experiments
    ]
    return [parse_fences(text)[name] for text in chapter.texts.values()]


def generate_scores(*names):
    return st.fixed_dictionaries(dict.fromkeys(names, ACCURACIES | st.none()))


def exceeds_margin(first, second, margin_tenths=5):
    """The reference comparison, in integer tenths of a point."""
    return None not in (first, second) and round(10 * first) - round(10 * second) > margin_tenths


def get_expected_best(scores):
    finished = {name: score for name, score in scores.items() if score is not None}
    return {
        n for n in finished if not any(exceeds_margin(s, finished[n]) for s in finished.values())
    }


def get_expected_worst(scores):
    diverged = {name for name, score in scores.items() if score is None}
    return diverged or get_expected_best({name: -score for name, score in scores.items()})


def assert_renderable(name, parts, answers, values):
    experiment = EXPERIMENTS[name]
    assert set(answers) <= set(experiment.guesses)
    available = {*values, *(field.name for field in experiment.settings)}
    for texts in get_texts(name):
        for part in parts:
            assert get_placeholders(texts[part]) <= available


def run_experiment(name, context, **settings):
    """Run the experiment `name` and return its outcome, checked against its texts and charts."""
    experiment = EXPERIMENTS[name]
    *blocks, outcome = experiment.run(context, **parse_fields(experiment.settings, settings))
    assert isinstance(outcome, Outcome)
    assert_renderable(name, outcome.parts, outcome.answers, outcome.values)
    linear_charts = [
        block for block in blocks if isinstance(block, Chart) and not block.is_log_scale
    ]
    charts = {chart.title: chart.series for chart in linear_charts}
    if len(charts) > 1:  # they are shown side by side
        assert {chart.y_range for chart in linear_charts} == {(0, 100)}
    if charts and outcome.scores:
        for network, score in outcome.scores.items():
            [curve] = [series[network][1] for series in charts.values() if network in series]
            assert score is None or score == curve[-1]
        compared = {network: outcome.scores[network] for network in next(iter(charts.values()))}
        if name == "outputs":
            assert compared.keys() == outcome.scores.keys()
            expected = {
                n if n == "four_bits" else "ten_outputs" for n in get_expected_best(compared)
            }
        elif name == "zero_weights":  # its question is about the weights
            return outcome
        else:
            is_reversed = name in ("activation", "large_weights")
            expected = get_expected_worst(compared) if is_reversed else get_expected_best(compared)
        assert set(outcome.answers) == expected
    return outcome


@pytest.fixture
def small_context(subset, monkeypatch):
    monkeypatch.setattr(get_module("cures"), "STEP_COUNT", 40)
    monkeypatch.setattr(
        get_module("hidden_layer"),
        "sample_points",
        lambda shape, count, rng: sample_points(shape, count // 10, rng),
    )
    return Context(Splits(subset.training[:48], subset.validation[:50], subset.test[:20]))


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_claim_holds(subset, name, seed):
    outcome = run_experiment(name, Context(subset), seed=seed)
    assert all(outcome.parts.values()) and outcome.parts, outcome
    if (name, seed) == ("rate_and_batch", 1):
        assert outcome.scores["rate_high"] is None and outcome.answers == ["rate_middle"]


@pytest.mark.parametrize("end", ["low", "high", "low_with_high_eta"])
@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_verdict_agrees_with_the_charts_at_the_range_ends(small_context, name, end):
    settings = {}
    for field in EXPERIMENTS[name].settings:
        is_high = end == "high" or (end, field.name) == ("low_with_high_eta", "eta")
        value = (field.choices or (field.low, field.high))[-1 if is_high else 0]
        settings[field.name] = [value] if isinstance(field.default, list) else value
    run_experiment(name, small_context, **settings)


def test_outcomes_follow_the_settings(subset):
    context = Context(subset, photo=make_photo("58"))
    assert not run_experiment("hidden_layer", context, units=1, epochs=1).holds
    assert run_experiment("zero_weights", context, activation="tanh", epochs=1).answers == [
        "stay_zero"
    ]
    assert run_experiment("non_linear", context, hidden="", epochs=1).holds is None
    unmoved = run_experiment("reading", context, shift=0, examples=10)
    assert unmoved.holds is None and unmoved.values["text"] == "58"


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("zero_weights", {"activation": "relu", "eta": 2}),
        ("non_linear", {"epochs": 1}),
        ("rate_and_batch", {"eta": 0.02}),
        ("rate_and_batch", {"eta": 0.001, "epochs": 1}),
        ("large_weights", {"activation": "sigmoid", "eta": 3}),
        ("size", {"weight_decay": 0, "epochs": 10}),
        ("wrong_backprop", {"batch": 1, "hidden": ""}),
    ],
)
def test_a_claim_holds_with_other_settings_that_do_not_contradict_it(subset, name, settings):
    data = Splits(subset.training[:400], subset.validation[:200], subset.test)
    assert run_experiment(name, Context(data), **settings).holds


@pytest.mark.parametrize(
    ("name", "key", "setting"),
    [
        ("rate_and_batch", "question", "epochs"),
        ("rate_and_batch", "rate_middle", "eta"),
        ("rate_and_batch", "mini", "batch"),
        ("hidden_layer", "with_hidden", "units"),
        ("non_linear", "deep_linear", "hidden"),
        ("non_linear", "tanh", "hidden"),
        ("vectorising", "question", "batch"),
        ("activation", "question", "depth"),
        ("cures", "question", "examples"),
        ("size", "question", "examples"),
        ("shifting", "question", "shift"),
        ("reading", "question", "shift"),
    ],
)
def test_a_text_that_states_a_setting_uses_its_placeholder(name, key, setting):
    assert all(setting in get_placeholders(texts[key]) for texts in get_texts(name))


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_texts_outside_the_parts_use_only_settings_and_languages_agree(name):
    experiment = EXPERIMENTS[name]
    english, vietnamese = get_texts(name)
    assert all(
        get_placeholders(english[key]) == get_placeholders(vietnamese[key]) for key in english
    )
    for key in {"question", "why", *experiment.guesses} & english.keys():
        names = re.findall(r"{(\w+)", english[key])
        assert set(names) <= {field.name for field in experiment.settings}


@pytest.mark.parametrize("record", SAVED_RECORDS, ids=lambda record: record["name"])
def test_an_outcome_saved_by_an_earlier_release_has_its_texts(record):
    outcome = record["outcome"]
    answers = [*outcome["answers"], outcome["guess"]]
    assert_renderable(record["name"], outcome["parts"], answers, outcome["values"])


@few_examples
@given(generate_scores("a", "b", "c"))
@example({"a": 64.4, "b": 63.9, "c": 10.0})
@example({"a": 91.0, "b": None, "c": None})
def test_ranking_treats_half_a_point_as_a_tie_and_divergence_as_worst(scores):
    assert set(find_best(scores)) == get_expected_best(scores)
    assert set(find_worst(scores)) == get_expected_worst(scores)
    assert bool(is_ahead(scores["a"], scores["b"])) == exceeds_margin(scores["a"], scores["b"])


@few_examples
@given(generate_scores("rate_low", "rate_middle", "rate_high", "single", "mini", "full"))
def test_rate_and_batch_reports_the_batch_size_that_won(scores):
    outcome = get_module("rate_and_batch").compute_rate_and_batch_outcome(scores, 9.0, 2.0)
    assert_renderable("rate_and_batch", outcome.parts, outcome.answers, outcome.values)
    low, middle, high, single, mini, full = (
        scores[n] for n in ("rate_low", "rate_middle", "rate_high", "single", "mini", "full")
    )
    observed = {part for part, held in outcome.parts.items() if held}
    best = get_expected_best({"single": single, "mini": mini})
    assert ("single_ahead" in observed) == (best == {"single"})
    assert ("single_behind" in observed) == (best == {"mini"})
    assert ("single_tied" in observed) == (len(best) == 2)
    assert ("full_behind" in observed) == exceeds_margin(mini, full)
    assert ("crawls" in observed) == (exceeds_margin(middle, low) or exceeds_margin(high, low))
    assert set(outcome.answers) == get_expected_best(
        {n: s for n, s in scores.items() if "rate" in n}
    )


@few_examples
@given(generate_scores("sigmoid", "softmax", "four_bits"))
@example({"sigmoid": 10.0, "softmax": 74.0, "four_bits": 19.0})
def test_binary_targets_win_only_if_no_other_network_is_ahead(scores):
    outcome, best = (
        get_module("outputs").compute_outputs_outcome(scores, True),
        get_expected_best(scores),
    )
    assert outcome.answers.count("four_bits") == ("four_bits" in best)
    assert outcome.answers.count("ten_outputs") == bool(best - {"four_bits"})
    assert bool(outcome.parts["harder"]) == exceeds_margin(scores["sigmoid"], scores["four_bits"])


@few_examples
@given(generate_scores("none", "decay", "dropout", "distortions"), ACCURACIES)
def test_no_regularizer_wins_below_the_baseline(scores, training_accuracy):
    outcome = get_module("cures").compute_regularizers_outcome(scores, training_accuracy)
    assert set(outcome.answers) == get_expected_best(scores) <= set(EXPERIMENTS["cures"].guesses)
    assert bool(outcome.parts["helps"]) == exceeds_margin(scores["distortions"], scores["none"])
    assert bool(outcome.parts["by_heart"]) == exceeds_margin(training_accuracy, scores["none"])


@few_examples
@given(generate_scores("small", "normal", "xavier"))
def test_large_weights_are_behind_only_if_measured_so(scores):
    outcome = get_module("large_weights").compute_large_weights_outcome(
        scores, {"small": 0, "normal": 80, "xavier": 1}
    )
    assert set(outcome.answers) == get_expected_worst(scores) and outcome.holds
    assert bool(outcome.parts["large_behind"]) == exceeds_margin(scores["xavier"], scores["normal"])


@few_examples
@given(generate_scores("tanh", "sigmoid", "relu"), st.permutations([0.1, 0.2, 0.3]))
def test_the_worst_activation_is_the_lowest_or_diverged_curve(scores, sizes):
    outcome = get_module("activation").compute_activation_outcome(
        scores, dict(zip(("sigmoid", "tanh", "relu"), sizes, strict=True))
    )
    assert set(outcome.answers) == get_expected_worst(scores) and outcome.holds == (sizes[0] == 0.1)


@few_examples
@given(generate_scores("logistic", "with_hidden"))
def test_the_hidden_layer_is_judged_against_the_stated_limit(scores):
    outcome = get_module("hidden_layer").compute_hidden_layer_outcome(scores)
    assert set(outcome.answers) == get_expected_best(scores)
    assert bool(outcome.parts["shape"]) == ((scores["with_hidden"] or 0) > outcome.values["limit"])


@few_examples
@given(st.lists(ACCURACIES, min_size=5, max_size=5), st.sampled_from([0, 0.1]))
def test_size_compares_the_first_and_last_gains(accuracies, weight_decay):
    outcome = get_module("size").compute_widths_outcome(accuracies, 0.4, 0.3, weight_decay)
    first, last = accuracies[1] - accuracies[0], accuracies[4] - accuracies[3]
    assert set(outcome.answers) == get_expected_best({"first_step": first, "last_step": last})
    assert outcome.parts["less"] == exceeds_margin(first, last)
    assert outcome.parts["narrows"] is (True if weight_decay else None)


@few_examples
@given(ACCURACIES, ACCURACIES, st.integers(0, 8))
@example(74.4, 64.4, 3)
def test_claims_about_a_shift_need_a_shift(first, second, shift):
    expected = exceeds_margin(first, second) if shift else None
    assert (
        get_module("shifting")
        .compute_shifting_outcome({"convolution": first, "dense": second}, shift)
        .holds
        is expected
    )
    outcome = get_module("reading").compute_centering_outcome(second, first, shift, "5")
    assert outcome.holds is expected
    assert (outcome.answers == ["falls_far"]) == exceeds_margin(first, second, margin_tenths=100)
