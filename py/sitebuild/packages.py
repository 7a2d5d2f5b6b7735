"""The catalog of the packages that users' programs can load from Pyodide's distribution."""

import json
import shutil
import urllib.request
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from .runtime import PYODIDE_DIR
from .tools import build_cached_directory, compute_sha256

CATALOG_FILE = "packages.json"
BUNDLE_DIRECTORY = "packages"
# The sandbox has its own NumPy, with SIMD kernels.
PREINSTALLED_PACKAGE = "numpy"
# The lock file assigns it to protobuf, but a notebook means `google.colab`.
SHARED_NAMESPACE = "google"
DOWNLOAD_TIMEOUT_SECONDS = 60

type LockEntries = Mapping[str, Mapping[str, Any]]  # `packages` of pyodide-lock.json


def get_distribution_url() -> str:
    """Return the directory in which Pyodide publishes the packages of the installed version."""
    version = json.loads((PYODIDE_DIR / "package.json").read_text(encoding="utf-8"))["version"]
    return f"https://cdn.jsdelivr.net/pyodide/v{version}/full/"


def _normalize_name(name: str) -> str:
    return name.lower().replace("_", "-").replace(".", "-")


def _list_dependencies(entry: Mapping[str, Any]) -> list[str]:
    names = map(_normalize_name, entry["depends"])
    return [name for name in names if name != PREINSTALLED_PACKAGE]


def _collect_with_dependencies(entries: LockEntries, names: Iterable[str]) -> set[str]:
    collected: set[str] = set()
    pending = [_normalize_name(name) for name in names]
    while pending:
        name = pending.pop()
        if name not in entries:
            raise SystemExit(f"--bundle-packages: pyodide-lock.json has no package {name!r}.")
        if name not in collected:
            collected.add(name)
            pending += _list_dependencies(entries[name])
    return collected


def _download_package(url: str, expected_hash: str, output_directory: Path) -> None:
    try:
        with urllib.request.urlopen(url, timeout=DOWNLOAD_TIMEOUT_SECONDS) as response:
            content = response.read()
    except OSError as error:
        raise SystemExit(f"{url} could not be downloaded: {error}") from error
    actual_hash = compute_sha256(content)
    if actual_hash != expected_hash:
        raise SystemExit(f"{url} has SHA-256 {actual_hash}, expected {expected_hash}.")
    (output_directory / "archive").write_bytes(content)


def write_packages(
    site_directory: Path, entries: LockEntries, distribution_url: str, bundled_names: Iterable[str]
) -> None:
    """Write the catalog, and copy `bundled_names` with their dependencies into the site.

    It makes no request unless `bundled_names` has a package that the build has not cached.
    """
    bundled = _collect_with_dependencies(entries, bundled_names)
    catalog = {}
    for name, entry in entries.items():
        if name == PREINSTALLED_PACKAGE or name.endswith("-tests"):
            continue
        file_name, sha256 = entry["file_name"], entry["sha256"]
        catalog[name] = {
            "version": entry["version"],
            "url": distribution_url + file_name,
            "sha256": sha256,
            "imports": [module for module in entry["imports"] if module != SHARED_NAMESPACE],
            "dependencies": _list_dependencies(entry),
            "isSharedLibrary": entry["install_dir"] == "dynlib",
        }
        if name in bundled:
            download = partial(_download_package, distribution_url + file_name, sha256)
            archive = build_cached_directory(f"package-{name}", [sha256], download) / "archive"
            (site_directory / BUNDLE_DIRECTORY).mkdir(exist_ok=True)
            shutil.copyfile(archive, site_directory / BUNDLE_DIRECTORY / file_name)
            url = f"{BUNDLE_DIRECTORY}/{file_name}"
            catalog[name] |= {"url": url, "size": archive.stat().st_size}
    (site_directory / CATALOG_FILE).write_text(json.dumps(catalog, separators=(",", ":")))
