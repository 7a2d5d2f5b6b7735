"""Grading of the course's exercises, and the program that is assembled from them."""

import re

import numpy as np
import pytest

from digitlab.app.course.exercises import assemble_program
from digitlab.course.assembly import join_answers
from digitlab.course.catalog import load_chapters
from digitlab.data_loader import mnist
from message_catalogs import get_placeholders, merge_catalogs

EXERCISES = {
    name: exercise
    for chapter in load_chapters().values()
    for name, exercise in chapter.exercises.items()
}
PROJECT = EXERCISES["my_network.py"]
SOLUTIONS = {part: EXERCISES[part].solution for part in PROJECT.parts}
MESSAGES = merge_catalogs("en")

SIGMOID = EXERCISES["sigmoid"].solution
FORWARD = """
def forward(w, x):
    a = [x]
    for layer in w:
        a.append(sigmoid(layer[:, 1:] @ a[-1] + layer[:, :1]))
    return a
"""
BACKPROP = """
def backprop(w, x, y):
    a, m, grad = forward(w, x), x.shape[1], []
    dz = a[-1] - y
    for l in reversed(range(len(w))):
        grad.insert(0, np.hstack([dz.sum(axis=1, keepdims=True), dz @ a[l].T]) / m)
        dz = (w[l][:, 1:].T @ dz) * a[l] * (1 - a[l])
    return grad
"""
BACKPROP_BY_EXAMPLE = """
def backprop(w, x, y):
    total = [0 * layer for layer in w]
    for i in range(x.shape[1]):
        a = [v[:, 0] for v in forward(w, x[:, [i]])]
        delta = a[-1] - y[:, i]
        for l in range(len(w) - 1, -1, -1):
            total[l] += np.outer(delta, np.append(1, a[l]))
            delta = delta.dot(w[l])[1:] * (a[l] - a[l] ** 2)
    return tuple((t / x.shape[1]).astype(np.float32) for t in total)
"""
COST = "def cost(a, y): return -np.sum(y * np.log(a) + (1 - y) * np.log(1 - a)) / y.shape[1]"
UPDATE = "def update(w, grad, eta): return [a - eta * b for a, b in zip(w, grad)]"


def execute_source(source):
    variables = {}
    exec(source, variables)
    return variables


def grade_answer(exercise, source):
    """Return the verdict on `source`, after checking that the page has a message for it."""
    verdict = EXERCISES[exercise].grade(execute_source(f"{SIGMOID}{FORWARD}\n{source}"))
    assert get_placeholders(MESSAGES[f"verdict.{verdict['code']}"]) <= verdict["values"].keys()
    return verdict


def double_gradient(backprop):
    return lambda w, x, y: [2 * gradient for gradient in backprop(w, x, y)]


@pytest.mark.parametrize(
    ("exercise", "source"),
    [
        ("sigmoid", SIGMOID),
        ("sigmoid", "sigmoid = lambda z: (1 + np.tanh(z / 2)) / 2"),
        ("forward", FORWARD),
        ("cost", COST),
        ("cost", "def cost(a, y): return -np.log(np.where(y, a, 1 - a) + 1e-12).sum(0).mean()"),
        ("backprop", BACKPROP),
        ("backprop", BACKPROP_BY_EXAMPLE),
        ("update", UPDATE),
    ],
)
def test_correct_answers_pass_in_any_style(exercise, source):
    assert grade_answer(exercise, source)["code"] == "passed"


@pytest.mark.parametrize(
    ("exercise", "source", "code", "layer"),
    [
        ("backprop", BACKPROP.replace(" / m", ""), "gradient_mean", 3),
        ("backprop", BACKPROP.replace(" * a[l] * (1 - a[l])", ""), "gradient_hidden", 2),
        ("backprop", BACKPROP.replace("a[-1] - y", "y - a[-1]"), "gradient_sign", 3),
        ("backprop", BACKPROP.replace("[:, 1:]", "[:, :-1]"), "gradient_hidden", 2),
        ("backprop", BACKPROP.replace("dz.sum", "dz.mean"), "gradient_bias", 3),
        ("backprop", BACKPROP.replace("return grad", "return grad[::-1]"), "layer_shape", 1),
        ("backprop", BACKPROP.replace("range(len(w))", "range(1, len(w))"), "gradient_short", None),
        ("backprop", BACKPROP_BY_EXAMPLE.replace("- 1, -1,", "- 1, 0,"), "gradient_skipped", 1),
        (
            "backprop",
            BACKPROP.replace("a[-1] - y", "(a[-1] - y) * a[-1] * (1 - a[-1])"),
            "gradient_output",
            3,
        ),
        ("forward", FORWARD.replace("[:, 1:]", "[:, :-1]"), "layer_value", 1),
        ("forward", FORWARD.replace("return a", "return a[-1]"), "list", None),
        ("sigmoid", SIGMOID.replace("-z", "z"), "value", 0),
        ("sigmoid", "def sigmoid(z): pass", "no_return", None),
        ("sigmoid", "def sigmoid(z): return 'a'", "type", 0),
        ("cost", COST.replace(" / y.shape[1]", ""), "value", 0),
        ("cost", COST.replace("np.sum", "np.array"), "not_scalar", None),
        ("sigmoid", "def sigmoid(z): return z.T", "shape", 0),
        ("cost", "", "missing", None),
        ("update", UPDATE.replace("a - eta", "a + eta"), "layer_value", 1),
    ],
)
def test_a_wrong_answer_gets_its_error_code_and_layer(exercise, source, code, layer):
    verdict = grade_answer(exercise, source)
    assert (verdict["code"], verdict["values"].get("layer")) == (code, layer)


@pytest.mark.parametrize(
    ("exercise", "source", "mistake"),
    [
        ("sigmoid", SIGMOID.replace("-z", "z"), "exp_sign"),
        ("sigmoid", SIGMOID.replace("(1 + np.exp(-z))", "1 + np.exp(-z)"), "brackets"),
        ("forward", FORWARD.replace(" + layer[:, :1]", ""), "no_bias"),
        ("forward", FORWARD.replace(" + layer[:, :1])", ") + layer[:, :1]"), "bias_outside"),
        ("forward", FORWARD.replace("sigmoid(", "("), "no_sigmoid"),
        ("forward", FORWARD.replace("[:, 1:]", "[:, :-1]"), "columns"),
        ("cost", COST.replace("-np.sum", "np.sum"), "cost_sign"),
        ("cost", COST.replace("y.shape[1]", "y.size"), "mean_of_all"),
        ("cost", COST.replace("y.shape[1]", "len(y)"), "wrong_m"),
        ("cost", COST.replace(" + (1 - y) * np.log(1 - a)", ""), "no_second_term"),
        ("cost", COST + " * 1.0003", None),
        ("update", UPDATE.replace("eta * ", ""), "no_rate"),
    ],
)
def test_a_common_mistake_is_identified_and_the_reported_values_differ(exercise, source, mistake):
    values = grade_answer(exercise, source)["values"]
    assert values["mistake"] == mistake and values["actual"] != values["expected"]
    assert mistake is None or f"mistake.{mistake}" in MESSAGES


def test_a_missing_mean_is_identified_when_only_the_weights_lack_it():
    source = EXERCISES["backprop"].solution.replace(" / m", "")
    assert grade_answer("backprop", source)["code"] == "gradient_mean"


@pytest.mark.parametrize("name", [name for name in EXERCISES if not EXERCISES[name].parts])
def test_the_solution_passes_and_the_starter_does_not(name):
    assert grade_answer(name, EXERCISES[name].solution)["code"] == "passed"
    assert grade_answer(name, EXERCISES[name].starter)["code"] != "passed"


def test_joining_includes_dependencies_and_omits_other_statements():
    answer = "import numpy as np\nfrom numpy import exp\nONE = 1\nz = 5\n"
    answer += "def sigmoid(z):\n    return ONE / (1 + exp(-z))  # comment\nprint(sigmoid(z))"
    program = join_answers({"sigmoid": answer, "forward": EXERCISES["forward"].solution})
    assert program.count("def sigmoid") == 1 and "# comment" in program
    assert "print" not in program and "z = 5" not in program
    assert execute_source(program)["sigmoid"](0) == 0.5


def test_the_joined_program_needs_only_numpy_and_mnist(monkeypatch):
    program = assemble_program(None, "your_network", PROJECT.name, SOLUTIONS)
    assert re.findall(r"^(?:import|from) (\w+)", program, re.M) == ["gzip", "numpy"]
    assert len([line for line in program.splitlines() if line]) <= 45
    monkeypatch.chdir(mnist.DIRECTORY)
    variables = execute_source(program)
    assert PROJECT.grade(variables)["code"] == "passed"
    backprop = variables["backprop"]
    variables["backprop"] = double_gradient(backprop)
    assert PROJECT.grade(variables)["code"] == "gradient"
    variables |= {"backprop": backprop, "w": [layer[::-1] for layer in variables["w"]]}
    assert PROJECT.grade(variables)["code"] == "low_accuracy"


@pytest.mark.parametrize(
    "cost", [None, COST.replace("log(a)", "log(a + 1e-12)").replace("- a)", "- a + 1e-12)")]
)
@pytest.mark.parametrize("state", ["eta_30", "saturated", "nan", "float32"])
def test_the_gradient_verdict_does_not_depend_on_the_trained_weights(subset, cost, state):
    answers = SOLUTIONS | ({"cost": cost} if cost else {})
    variables = execute_source("import numpy as np\n" + join_answers(answers))
    backprop, data, rng = variables["backprop"], subset.training[:200], np.random.default_rng(1)
    w = [rng.normal(0, 0.1, shape) for shape in ((100, 785), (10, 101))]
    if state == "eta_30":
        with np.errstate(all="ignore"):
            for batch in np.arange(200).reshape(-1, 50):
                x, y = data.inputs[batch].T / 255, np.eye(10)[data.targets[batch]].T
                w = variables["update"](w, backprop(w, x, y), 30)
    elif state == "float32":
        w = [(100 * layer).astype(np.float32) for layer in w]
    else:
        w = [layer * {"saturated": 1e4, "nan": np.nan}[state] for layer in w]
    # The check reads only the rows from 50,000 on.
    images, labels = np.zeros((50_200, 784), np.uint8), np.zeros(50_200, int)
    images[50_000:], labels[50_000:] = data.inputs, data.targets
    variables |= {"w": w, "images": images, "labels": labels}
    assert PROJECT.grade(variables)["code"] == "low_accuracy"
    variables["backprop"] = double_gradient(backprop)
    assert PROJECT.grade(variables)["code"] == "gradient"
