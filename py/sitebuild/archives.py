"""Runs inside Pyodide, and archives the standard library, NumPy and digitlab as bytecode.

The `minimal` archives hold only the modules that the page imports, without docstrings. The
`complete` archives hold every module, for users' code.
"""

import gzip
import io
import json
import marshal
import sys
import zipfile
from collections.abc import Iterable
from importlib import import_module
from importlib.util import MAGIC_NUMBER
from pathlib import Path

STDLIB_ZIP = next(path for path in sys.path if path.endswith(".zip"))
# run_in_pyodide.ts mounts these.
NUMPY_DIR = Path("/numpy")
SOURCE_DIR = Path("/source")
OUTPUT_DIR = Path("/output")
MODEL_FILES = ("digitlab/data/pretrained.npz", "digitlab/data/rows.npz")
COURSE_PREFIX = "digitlab/course/"
# Only the sandbox runs programs. The main worker reads the editor's reference data.
NOTEBOOK_PREFIXES = ("digitlab/app/notebook/", "digitlab/pyplot/")
NOTEBOOK_REFERENCE_MODULES = ("digitlab.app.notebook", "digitlab.app.notebook.reference")
NATIVE_ONLY_MODULES = ("cli", "server")
# Modules that are imported on first use, so importing digitlab does not reveal them.
LATE_IMPORTS = (
    "encodings.ascii",
    "encodings.cp437",
    "encodings.latin_1",
    "encodings.utf_8_sig",
    "glob",
    "numpy.random",
    "traceback",
)
# NumPy imports these eagerly. The page needs neither docstrings nor `np.linalg`.
STUBBED_NUMPY_MODULES = ("_core/_add_newdocs", "_core/_add_newdocs_scalars", "linalg/_umath_linalg")
# Values of the `optimize` argument of `compile`.
RETAIN_DOCSTRINGS = 0
STRIP_DOCSTRINGS = 2
# The flags and source hash of a .pyc that Python never checks against its source (PEP 552).
UNCHECKED_PYC_HEADER = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)

type Files = dict[str, bytes]  # contents by relative path


def compile_to_pyc(path: str, source: bytes, optimization_level: int) -> bytes:
    code = compile(source, path, "exec", dont_inherit=True, optimize=optimization_level)
    return UNCHECKED_PYC_HEADER + marshal.dumps(code)


def compile_files(files: Files, optimization_level: int) -> Files:
    """Return `files` with each .py file replaced by a .pyc file."""
    compiled_files = {}
    for path, content in files.items():
        if path.endswith(".py"):
            compiled_files[f"{path}c"] = compile_to_pyc(path, content, optimization_level)
        else:
            compiled_files[path] = content
    return compiled_files


def encode_zip(files: Files) -> bytes:
    """Return an uncompressed ZIP without timestamps, so that builds are reproducible."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path in sorted(files):
            archive.writestr(zipfile.ZipInfo(path), files[path])
    return buffer.getvalue()


def encode_pack(files: Files) -> bytes:
    """Return a JSON line of paths and sizes, then the contents. The worker reads it in place."""
    paths = sorted(files)
    index = json.dumps([(path, len(files[path])) for path in paths])
    return b"".join([index.encode(), b"\n", *(files[path] for path in paths)])


def write_archive(name: str, files: Files) -> None:
    """Write one gzip stream, which the browser decompresses far faster than Python would."""
    content = encode_zip(files) if name.startswith("stdlib") else encode_pack(files)
    (OUTPUT_DIR / f"{name}.bin").write_bytes(gzip.compress(content, mtime=0))


def read_files(directory: Path, paths: Iterable[str]) -> Files:
    return {path: (directory / path).read_bytes() for path in paths}


def read_zip(path: str | Path) -> Files:
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def list_imported_files(root: str | Path) -> set[str]:
    """Return the paths, relative to `root`, of the modules that have been imported from it."""
    paths = (getattr(module, "__file__", None) or "" for module in list(sys.modules.values()))
    return {path.removeprefix(f"{root}/") for path in paths if path.startswith(f"{root}/")}


def get_module_name(path: str) -> str:
    """Return the dotted name of the module whose source or bytecode is at `path`."""
    stem = path.replace("__pycache__/", "").partition(".")[0]
    return stem.removesuffix("/__init__").replace("/", ".")


def is_sandbox_only(path: str) -> bool:
    is_reference = get_module_name(path) in NOTEBOOK_REFERENCE_MODULES
    return path.startswith(NOTEBOOK_PREFIXES) and not is_reference


def collect_package_files() -> Files:
    """Return digitlab's bytecode, data and source, and import what runs outside the sandbox."""
    paths = [
        *(SOURCE_DIR / "digitlab").rglob("*.py"),
        *(SOURCE_DIR / COURSE_PREFIX).rglob("*.md"),
        *(SOURCE_DIR / "digitlab/pyplot").glob("*.json"),
    ]
    files = {}
    for absolute_path in paths:
        if absolute_path.stem in NATIVE_ONLY_MODULES:
            continue
        path = absolute_path.relative_to(SOURCE_DIR)
        source = files[str(path)] = absolute_path.read_bytes()
        if path.suffix == ".py":
            if not is_sandbox_only(str(path)):
                import_module(get_module_name(str(path)))
            pyc_path = f"{path.parent}/__pycache__/{path.stem}.{sys.implementation.cache_tag}.pyc"
            files[pyc_path] = compile_to_pyc(str(path), source, RETAIN_DOCSTRINGS)
    # Recompressed as ZIP_STORED, so that the browser does the decompression.
    return files | {path: encode_zip(read_zip(SOURCE_DIR / path)) for path in MODEL_FILES}


def write_minimal_numpy(startup_paths: set[str]) -> None:
    """Write the modules in `startup_paths`, and separately the rest that have been imported."""
    stubs = {f"numpy/{module}.py": b"" for module in STUBBED_NUMPY_MODULES}
    retained_paths = [path for path in startup_paths if f"{path.split('.')[0]}.py" not in stubs]
    startup_files = read_files(NUMPY_DIR, retained_paths) | stubs
    write_archive("numpy", compile_files(startup_files, STRIP_DOCSTRINGS))
    deferred_files = read_files(NUMPY_DIR, list_imported_files(NUMPY_DIR) - startup_paths)
    write_archive("numpy-random", compile_files(deferred_files, STRIP_DOCSTRINGS))


def write_minimal_stdlib() -> None:
    """Write the modules of the standard library that have been imported, and Pyodide's own."""
    stdlib_files = read_zip(STDLIB_ZIP)
    imported_paths = list_imported_files(STDLIB_ZIP) & stdlib_files.keys()
    imported_paths.discard("ssl.py")  # It is slow to import, and optional for asyncio.
    imported_files = {path: stdlib_files[path] for path in imported_paths}
    pyodide_files = {
        path: content
        for path, content in stdlib_files.items()
        if path.startswith(("pyodide", "_pyodide"))
    }
    write_archive(
        "stdlib",
        compile_files(imported_files, STRIP_DOCSTRINGS)
        | compile_files(pyodide_files, RETAIN_DOCSTRINGS),  # Pyodide parses its own docstrings.
    )


def write_minimal_archives() -> None:
    import_module("digitlab")
    startup_numpy_paths = list_imported_files(NUMPY_DIR)  # sufficient for the first prediction
    package_files = collect_package_files()
    course_prefixes = COURSE_PREFIX, "digitlab/app/course/"
    course_paths = [path for path in package_files if path.startswith(course_prefixes)]
    write_archive("course", {path: package_files.pop(path) for path in course_paths})
    notebook_paths = list(filter(is_sandbox_only, package_files))
    notebook_files = {path: package_files.pop(path) for path in notebook_paths}
    write_archive("notebook", notebook_files | read_files(SOURCE_DIR, ["data_loader.py"]))
    write_archive("digitlab", package_files)
    for module in LATE_IMPORTS:
        import_module(module)
    write_minimal_numpy(startup_numpy_paths)
    write_minimal_stdlib()


def write_complete_archives() -> None:
    numpy_paths = [
        str(path.relative_to(NUMPY_DIR))
        for path in (NUMPY_DIR / "numpy").rglob("*")
        if path.suffix in (".py", ".so") and "tests" not in path.parts
    ]
    numpy_files = read_files(NUMPY_DIR, numpy_paths)
    write_archive("numpy-complete", compile_files(numpy_files, RETAIN_DOCSTRINGS))
    write_archive("stdlib-complete", compile_files(read_zip(STDLIB_ZIP), RETAIN_DOCSTRINGS))


if __name__ == "__main__":
    {"minimal": write_minimal_archives, "complete": write_complete_archives}[sys.argv[1]]()
