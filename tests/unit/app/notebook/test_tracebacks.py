import numpy as np
import pytest

from digitlab.app.notebook.tracebacks import describe_exception


def describe_failing_program(source):
    with pytest.raises(
        (TypeError, ValueError, SyntaxError, NameError, ImportError, AttributeError)
    ) as exception_info:
        exec(compile(source, "program.py", "exec"), {"A": np.ones((4, 3))})
    return describe_exception(exception_info.value, "program.py")


@pytest.mark.parametrize(
    ("source", "expected_code"),
    [
        ("[A] - 0.5 * [A]", "list_arithmetic"),
        ("[A] - [A]", "list_arithmetic"),
        ("A @ A", "matmul_shapes"),
        ("A + A[:, 0]", "broadcast_shapes"),
        ("A[:, 1:] = A", "broadcast_shapes"),
        ("%matplotlib inline", "magic_command"),
        ("A + 'text'", None),
    ],
)
def test_common_mistakes_get_advice(source, expected_code):
    advice = describe_failing_program(source)["advice"]
    assert (advice and advice["code"]) == expected_code


def test_traceback_starts_in_the_program_and_gives_its_innermost_line():
    traceback = describe_failing_program("def square():\n    return A @ A\nsquare()")
    assert traceback["line"] == 2
    assert traceback["text"].splitlines()[1] == '  File "program.py", line 3, in <module>'


@pytest.mark.parametrize(
    ("source", "expected_fix"),
    [
        ('print "Epoch %d" % 1', 'print("Epoch %d" % 1)'),
        ("if A: print A,  # progress", 'print(A, end=" ")'),
        ("xrange(3)", "range"),
        ("raw_input()", "input"),
        ("import cPickle", "import pickle as cPickle"),
        ("{}.iteritems()", ".items()"),
        ("len(zip(A, A))", "list(zip(...))"),
        ("raise ValueError, 'bad'", "raise ValueError('bad')"),
        ("import numpy as np; np.asfarray(A)", "np.asarray(..., dtype=float)"),
        ("import numpy as np; np.float", "float"),
        ("import numpy as np; np.Inf", "np.inf"),
        ("from numpy import product", "np.prod"),
        ("print(A", None),
        ("A.missing", None),
    ],
)
def test_outdated_code_gets_its_fix(source, expected_fix):
    advice = describe_failing_program(source)["advice"]
    assert (advice and advice["values"]["new"]) == expected_fix
