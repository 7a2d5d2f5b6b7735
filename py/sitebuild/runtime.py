"""The browser's runtime: Pyodide, and archives of the standard library, NumPy and digitlab."""

import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Literal

from .tools import (
    NODE_MODULES_DIR,
    PACKAGE_DIR,
    SITEBUILD_DIR,
    build_cached_directory,
    compute_sha256,
    run_node,
)

PYODIDE_DIR = NODE_MODULES_DIR / "pyodide"
NUMPY_REQUIREMENT = "numpy==2.6.0"
NUMPY_SHA256 = "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc"
NUMPY_PLATFORM_OPTIONS = ["--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14"]


def _download_numpy(output_directory: Path) -> None:
    pip_download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
    options = ["--only-binary=:all:", *NUMPY_PLATFORM_OPTIONS, "--dest", str(output_directory)]
    subprocess.run([*pip_download, *options, NUMPY_REQUIREMENT], check=True)
    (wheel,) = output_directory.glob("*.whl")
    actual_hash = compute_sha256(wheel)
    if actual_hash != NUMPY_SHA256:
        raise SystemExit(f"{wheel.name} has SHA-256 {actual_hash}, expected {NUMPY_SHA256}.")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(output_directory)
    wheel.unlink()


def get_numpy_directory() -> Path:
    """Return the extracted WebAssembly wheel of NumPy. The first call downloads it."""
    return build_cached_directory("numpy", [NUMPY_SHA256], _download_numpy)


def _build_archives(variant: Literal["minimal", "complete"], source_paths: list[Path]) -> Path:
    """Run archives.py in Pyodide, because bytecode is specific to the interpreter's version."""
    scripts = [SITEBUILD_DIR / "run_in_pyodide.ts", SITEBUILD_DIR / "archives.py"]
    numpy_directory = get_numpy_directory()
    source_names = [path.relative_to(PACKAGE_DIR).as_posix() for path in source_paths]

    def write_archives(output_directory: Path) -> None:
        run_node(*scripts, variant, numpy_directory, PACKAGE_DIR.parent, output_directory)

    versions: list[Path | str] = [PYODIDE_DIR / "package.json", NUMPY_SHA256]
    return build_cached_directory(
        variant, [*scripts, *versions, *source_names, *source_paths], write_archives
    )


def build_runtime_files() -> dict[str, Path]:
    """Return the interpreter and every archive, by asset name."""
    source_paths = sorted(
        path for suffix in ("py", "md", "npz", "json") for path in PACKAGE_DIR.rglob(f"*.{suffix}")
    )
    directories = _build_archives("minimal", source_paths), _build_archives("complete", [])
    archives = {path.stem: path for directory in directories for path in directory.glob("*.bin")}
    return archives | {"interpreter": PYODIDE_DIR / "pyodide.asm.wasm"}
