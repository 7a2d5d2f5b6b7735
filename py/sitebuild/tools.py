"""The project's directories, helpers for Node and npm, and a cache for slow build steps."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

SITEBUILD_DIR = Path(__file__).resolve().parent
ROOT_DIR = SITEBUILD_DIR.parent.parent
WEB_DIR = ROOT_DIR / "web"
PACKAGE_DIR = ROOT_DIR / "py" / "digitlab"
NODE_MODULES_DIR = ROOT_DIR / "node_modules"
CACHE_DIR = ROOT_DIR / ".cache"
DIST_DIR = ROOT_DIR / "dist"
MINIMUM_NODE_VERSION = 26
NODE_REQUIREMENT = f"Building digitlab needs Node {MINIMUM_NODE_VERSION} or newer"

type HashInput = Path | bytes | str


def find_executable(name: str) -> str:
    """Return the path of `name`, a program that comes with Node.

    Raises:
        SystemExit: If it is not on the PATH.
    """
    path = shutil.which(name)
    if not path:
        raise SystemExit(f"{NODE_REQUIREMENT}, but `{name}` was not found.")
    return path


def check_node_version() -> None:
    """Raise SystemExit if Node is missing or older than `MINIMUM_NODE_VERSION`."""
    version = subprocess.check_output([find_executable("node"), "--version"], text=True).strip()
    if int(version.removeprefix("v").split(".")[0]) < MINIMUM_NODE_VERSION:
        raise SystemExit(f"{NODE_REQUIREMENT}, but this is {version}.")


def run_node(*arguments: str | Path) -> None:
    """Run Node in the project's root. Raises CalledProcessError if it fails."""
    subprocess.run([find_executable("node"), *arguments], check=True, cwd=ROOT_DIR)


def read_node_output(*arguments: str | Path) -> str:
    """Run Node like `run_node`, and return its standard output."""
    command = [find_executable("node"), *arguments]
    return subprocess.check_output(command, cwd=ROOT_DIR, encoding="utf-8")


def compute_sha256(*inputs: HashInput) -> str:
    """Return the hexadecimal SHA-256 of the concatenated `inputs`. A path stands for its bytes."""
    sha256 = hashlib.sha256()
    for item in inputs:
        content = item.read_bytes() if isinstance(item, Path) else item
        sha256.update(content.encode() if isinstance(content, str) else content)
    return sha256.hexdigest()


def install_node_packages(project_directory: Path = ROOT_DIR) -> None:
    """Run `npm ci`, which verifies each download, unless the lock file is installed already."""
    check_node_version()
    stamp_path = project_directory / "node_modules" / ".lock-digest"
    lock_hash = compute_sha256(project_directory / "package-lock.json")
    if stamp_path.exists() and stamp_path.read_text() == lock_hash:
        return
    print("Installing Node packages", flush=True)
    command = [find_executable("npm"), "ci", "--include=dev", "--ignore-scripts", "--silent"]
    subprocess.run(command, check=True, cwd=project_directory)
    stamp_path.write_text(lock_hash)


def build_cached_directory(
    name: str, inputs: Iterable[HashInput], write_contents: Callable[[Path], object]
) -> Path:
    """Return a cached directory, which is rebuilt only when `inputs` change.

    Args:
        name: The cache entry. Only its latest version is retained.
        inputs: Everything that the contents depend on.
        write_contents: Fills the empty directory that it receives.
    """
    directory = CACHE_DIR / f"{name}.{compute_sha256(*inputs)[:12]}"
    if directory.exists():
        return directory
    print(f"Building {name}", flush=True)
    CACHE_DIR.mkdir(exist_ok=True)
    # The final rename is atomic, so an interrupted build leaves no partial entry.
    with tempfile.TemporaryDirectory(dir=CACHE_DIR) as temporary_directory:
        staging_directory = Path(temporary_directory) / name
        staging_directory.mkdir()
        write_contents(staging_directory)
        for outdated_directory in CACHE_DIR.glob(f"{name}.*"):
            shutil.rmtree(outdated_directory)
        os.replace(staging_directory, directory)
    return directory
