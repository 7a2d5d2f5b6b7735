"""The page's message catalogs."""

import json
import re

from sitebuild.tools import WEB_DIR

LANGUAGES = ("en", "vi")
# The messages of each directory that has catalogs, by language.
CATALOGS = {
    path.parent: {
        language: json.loads(path.with_stem(language).read_text(encoding="utf-8"))
        for language in LANGUAGES
    }
    for path in sorted(WEB_DIR.rglob("en.json"))
}


def merge_catalogs(language):
    """Return the messages of all features. Only `error.*` and `term.*` keys are unique."""
    return {key: text for catalogs in CATALOGS.values() for key, text in catalogs[language].items()}


def get_placeholders(text):
    """Return the names in braces, outside TeX."""
    return set(re.findall(r"{(\w+)}", re.sub(r"\$.*?\$", "", text)))
