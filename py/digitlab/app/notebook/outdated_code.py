"""The one-line fix for code that was written for Python 2 or NumPy 1."""

import re

from ...nn import DigitlabError

PYTHON_2_NAMES = {
    "basestring": "str",
    "execfile": "exec(open(path).read())",
    "long": "int",
    "raw_input": "input",
    "reduce": "from functools import reduce",
    "reload": "from importlib import reload",
    "unichr": "chr",
    "unicode": "str",
    "xrange": "range",
}
PYTHON_2_MODULES = {
    "ConfigParser": "import configparser as ConfigParser",
    "Queue": "import queue as Queue",
    "StringIO": "from io import StringIO",
    "cPickle": "import pickle as cPickle",
    "cStringIO": "import io as cStringIO",
    "urllib2": "import urllib.request as urllib2",
}
# Each row has a pattern of the exception's message, the outdated code and its replacement.
PYTHON_2_MESSAGES = (
    (r"'dict' object has no attribute 'iter(items|keys|values)'", r".iter\1()", r".\1()"),
    (r"'dict' object has no attribute 'has_key'", "d.has_key(key)", "key in d"),
    (r"module 'time' has no attribute 'clock'", "time.clock()", "time.perf_counter()"),
    (r"module 'sys' has no attribute 'maxint'", "sys.maxint", "sys.maxsize"),
    (r"module 'urllib' has no attribute '(url\w+)'", r"urllib.\1", r"urllib.request.\1"),
    (r"cannot import name 'i(zip|map|filter)' from 'itertools'", r"i\1", r"\1"),
    (r"object of type '(zip|map|filter)' has no len", r"\1(...)", r"list(\1(...))"),
    (r"'(zip|map|filter)' object is not subscriptable", r"\1(...)", r"list(\1(...))"),
    (r"'range' object does not support item assignment", "range(...)", "list(range(...))"),
    (r"leading zeros in decimal integer literals", "0755", "0o755"),
    (r"multiple exception types must be parenthesized", "except E, e:", "except E as e:"),
)
NUMPY_1_NAMES = {
    **dict.fromkeys(("NaN", "NAN"), "np.nan"),
    **dict.fromkeys(("Inf", "Infinity", "infty", "PINF"), "np.inf"),
    **{name: name for name in ("complex", "float", "int", "object", "str")},
    "NINF": "-np.inf",
    "alltrue": "np.all",
    "asfarray": "np.asarray(..., dtype=float)",
    "asscalar": "array.item()",
    "complex_": "np.complex128",
    "cumproduct": "np.cumprod",
    "float_": "np.float64",
    "in1d": "np.isin",
    "mat": "np.asmatrix",
    "math": "math",
    "product": "np.prod",
    "round_": "np.round",
    "row_stack": "np.vstack",
    "sometrue": "np.any",
    "string_": "np.bytes_",
    "trapz": "np.trapezoid",
    "unicode_": "np.str_",
}
NUMPY_1_MESSAGES = (
    (r"binary mode of fromstring is removed", "np.fromstring", "np.frombuffer"),
    (r"no attribute 'tostring'", ".tostring()", ".tobytes()"),
    (r"no attribute 'ptp'|`ptp` was removed", "array.ptp()", "np.ptp(array)"),
    (r"no attribute 'itemset'|`itemset` was removed", "a.itemset(i, value)", "a[i] = value"),
    (r"Unable to avoid copy while", "np.array(..., copy=False)", "np.asarray(...)"),
)
NUMPY_NAME_PATTERN = re.compile(
    r"module 'numpy' has no attribute '(\w+)'|`np\.(\w+)` was removed"
    r"|cannot import name '(\w+)' from 'numpy'"
)
PRINT_STATEMENT_PATTERN = re.compile(
    r"\bprint(?:\s+(?![\s(=])|(?=['\"]))(.*?)(,?)\s*(?:#[^'\"]*)?$"
)

type Fix = tuple[str, str]  # the outdated code, and its replacement


def _match_message(error: BaseException, rows: tuple[tuple[str, str, str], ...]) -> Fix | None:
    for pattern, old, new in rows:
        if match := re.search(pattern, str(error)):
            return match.expand(old), match.expand(new)
    return None


def _find_python_2_fix(error: BaseException) -> Fix | None:
    match error:
        case NameError(name=str(name)) if name in PYTHON_2_NAMES:
            return name, PYTHON_2_NAMES[name]
        case ModuleNotFoundError(name=str(name)) if name in PYTHON_2_MODULES:
            return f"import {name}", PYTHON_2_MODULES[name]
        case UnicodeDecodeError(encoding="ascii"):
            return "pickle.load(file)", 'pickle.load(file, encoding="latin1")'
        case IndentationError():
            return None
        case SyntaxError(text=str(line)):
            if statement := PRINT_STATEMENT_PATTERN.search(line):
                ending = ', end=" "' if statement[2] else ""
                if statement[1].endswith(("(", "\\")):  # it continues on the next line
                    return "print ...", "print(...)"
                return statement[0].strip(), f"print({statement[1]}{ending})"
            if statement := re.search(r"\braise (\w+), *(.+)", line):
                return statement[0], f"raise {statement[1]}({statement[2]})"
            if "<>" in line:
                return "<>", "!="
    return _match_message(error, PYTHON_2_MESSAGES)


def _find_numpy_1_fix(error: BaseException) -> Fix | None:
    match = NUMPY_NAME_PATTERN.search(str(error))
    name = "".join(match.groups("")) if match else ""
    if name in NUMPY_1_NAMES:
        return f"np.{name}", NUMPY_1_NAMES[name]
    return _match_message(error, NUMPY_1_MESSAGES)


def find_upgrade_advice(error: BaseException) -> DigitlabError | None:
    """Return the fix for `error`, if Python 2 or NumPy 1 would have accepted the code."""
    if fix := _find_python_2_fix(error):
        template = "{old} is Python 2. In Python 3, write: {new}"
        return DigitlabError("python_2", template, old=fix[0], new=fix[1])
    if fix := _find_numpy_1_fix(error):
        template = "{old} no longer works in NumPy 2. Write: {new}"
        return DigitlabError("numpy_1", template, old=fix[0], new=fix[1])
    return None
