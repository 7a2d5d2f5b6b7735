"""The licence notices of the third-party works that the site includes."""

import re
from collections.abc import Iterable
from pathlib import Path

from .runtime import get_numpy_directory
from .tools import NODE_MODULES_DIR

PACKAGE_NAME_PATTERN = re.compile(r"node_modules/((?:@[^/]+/)?[^/]+)/")
PREAMBLE = """digitlab includes the following works.

MNIST, by Yann LeCun, Corinna Cortes and Christopher J. C. Burges, from NIST data.
Creative Commons Attribution-ShareAlike 3.0: https://creativecommons.org/licenses/by-sa/3.0/
The bundled subset is a selection from it, under the same licence.

Pyodide, by the Pyodide contributors and Mozilla. Mozilla Public License 2.0:
https://mozilla.org/MPL/2.0/  Its source is at https://github.com/pyodide/pyodide

CPython and its standard library, inside Pyodide. Copyright (c) 2001 Python Software Foundation;
All Rights Reserved. PSF License Version 2: https://docs.python.org/3/license.html
They are compiled to bytecode here, and the page's own copy leaves out unused modules.
"""


def _find_licence_files(package_name: str) -> list[Path]:
    paths = (NODE_MODULES_DIR / package_name).iterdir()
    return [path for path in paths if path.name.upper().startswith("LICEN")]


def build_licence_notices(bundled_paths: Iterable[str]) -> str:
    """Return the text of licences.txt, for NumPy and the npm packages of `bundled_paths`."""
    matches = map(PACKAGE_NAME_PATTERN.search, bundled_paths)
    package_names = {match[1] for match in matches if match}
    files_by_package = {name: _find_licence_files(name) for name in package_names}
    numpy_paths = get_numpy_directory().glob("*.dist-info/licenses/**/*")
    files_by_package["NumPy"] = [path for path in numpy_paths if path.is_file()]
    sections = [
        f"{name}\n{'=' * len(name)}\n\n{path.read_text(encoding='utf-8')}"
        for name in sorted(files_by_package)
        for path in sorted(files_by_package[name])
    ]
    return "\n\n".join([PREAMBLE, *sections])
