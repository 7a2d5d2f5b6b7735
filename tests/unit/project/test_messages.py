"""Every message exists in both languages. tsc checks that each key passed to `t` exists."""

import ast
import re
from collections import Counter

import pytest

from message_catalogs import CATALOGS, get_placeholders, merge_catalogs
from sitebuild.tools import PACKAGE_DIR, WEB_DIR

TRANSLATED_CLASSES = ("DigitlabError", "DivergedError", "Advice", "DataWarning")
# Technical terms and symbols that Vietnamese texts keep in English.
UNTRANSLATED_WORDS = {
    *("adam", "batch", "csv", "dropout", "epoch", "gradient", "he", "leaky", "mini", "momentum"),
    *("notebook", "numpy", "onnx", "pixel", "png", "python", "pytorch", "relu", "seed", "sgd"),
    *("sigmoid", "softmax", "tanh", "xavier", "npz", "ipynb", "py", "mnist", "simd", "bias"),
}
each_catalog = pytest.mark.parametrize(
    "directory", CATALOGS, ids=lambda path: path.relative_to(WEB_DIR).as_posix()
)


def read_sources(directory, pattern):
    return [path.read_text(encoding="utf-8") for path in directory.rglob(pattern)]


@each_catalog
def test_vietnamese_has_every_english_message_with_the_same_placeholders(directory):
    english, vietnamese = CATALOGS[directory]["en"], CATALOGS[directory]["vi"]
    assert english.keys() - vietnamese.keys() == set()
    # Python holds the English text of its own errors.
    assert [key for key in vietnamese.keys() - english.keys() if not key.startswith("error.")] == []
    for key, text in english.items():
        assert get_placeholders(vietnamese[key]) == get_placeholders(text), key


@each_catalog
def test_no_vietnamese_message_is_a_copy_of_the_english(directory):
    for key, text in CATALOGS[directory]["en"].items():
        if CATALOGS[directory]["vi"][key] == text:
            words = re.findall(r"[a-z]{3,}", re.sub(r"{.*?}|\$.*?\$", "", text.lower()))
            assert set(words) <= UNTRANSLATED_WORDS, key


def test_keys_that_python_chooses_are_in_one_catalog_only():
    counts = Counter(key for catalogs in CATALOGS.values() for key in catalogs["vi"])
    assert [key for key in counts if counts[key] > 1 and key.startswith(("error.", "term."))] == []


def test_every_python_error_is_translated():
    vietnamese = merge_catalogs("vi")
    calls = [
        node
        for source in read_sources(PACKAGE_DIR, "*.py")
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in TRANSLATED_CLASSES
    ]
    assert len(calls) > 40
    for call in calls:
        value_names = {keyword.arg for keyword in call.keywords}
        for code in re.findall(r"'(\w+)'", ast.unparse(call.args[0])):
            assert get_placeholders(vietnamese[f"error.{code}"]) <= value_names, code


def test_every_error_of_the_page_has_a_message():
    source = "".join(read_sources(WEB_DIR, "*.[jt]s"))
    keys = {f"error.{code}" for code in re.findall(r'\bcode: "(\w+)"', source)}
    assert len(keys) > 15
    assert keys - merge_catalogs("en").keys() == set()


def test_no_english_article_precedes_a_placeholder():
    """Whether "a" or "an" is correct would depend on the value."""
    for catalogs in CATALOGS.values():
        assert [key for key, text in catalogs["en"].items() if re.search(r"\b[Aa]n? {", text)] == []
