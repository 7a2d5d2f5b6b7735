"""Builds, serves, tests and benchmarks digitlab. `python build.py --help` lists the commands.

This file needs only the standard library: it prepares a virtual environment, then runs
`sitebuild` in it.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
MINIMUM_VERSION = (3, 14)
RUNNING_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
PINNED_VERSION = (ROOT / ".python-version").read_text(encoding="utf-8").strip()
# These commands install packages that have no build for a newer Python, such as onnxruntime.
PINNED_COMMANDS = ("test", "bench")
DEFAULT_BUNDLED_PACKAGES = "matplotlib,pandas,pillow,scikit-learn,scipy,tqdm"


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(
        description="Build the site into dist/, then run the command.",
        epilog="Other arguments go to pytest (test) or the benchmarks (bench; see bench --list).",
        allow_abbrev=False,
    )
    commands = ["build", "serve", "test", "pretrain", "bench"]
    parser.add_argument("command", nargs="?", default="build", choices=commands)
    parser.add_argument("--subset", type=int, default=10_000, help="training examples to bundle")
    parser.add_argument("--no-full-mnist", action="store_true", help="leave the rest of MNIST out")
    parser.add_argument(
        "--bundle-packages",
        nargs="?",
        const=DEFAULT_BUNDLED_PACKAGES,
        default=[],
        type=lambda names: names.split(","),
        metavar="NAME,NAME",
        help=f"packages for the site to serve; without names, {DEFAULT_BUNDLED_PACKAGES}",
    )
    parser.add_argument("--port", type=int, default=8000, help="for serve; 8000 by default")
    parser.add_argument("--host", default="127.0.0.1", help="for serve; 0.0.0.0 for a classroom")
    options, extra_arguments = parser.parse_known_args()
    if extra_arguments and options.command not in ("test", "bench"):
        parser.error(f"unrecognised arguments: {' '.join(extra_arguments)}")
    if not 100 <= options.subset <= 50_000:
        parser.error(f"--subset must be from 100 to 50000, not {options.subset}")
    return options, extra_arguments


def get_environment_directory(version: str) -> Path:
    """Return one directory per Python version, so `test` never replaces the one `serve` runs in."""
    return ROOT / (".venv" if version == PINNED_VERSION else f".venv-{version}")


def get_interpreter(environment_directory: Path) -> Path:
    return environment_directory / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def read_requirements(group: str) -> set[str]:
    """Return the requirements of the project, of its build, and of the dependency group `group`."""
    import tomllib

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    return {
        *project["project"]["dependencies"],
        *project["build-system"]["requires"],
        *project["dependency-groups"].get(group, []),
    }


def find_base_interpreter(version: str) -> str:
    """Return the path of a Python `version`. uv searches for it, and downloads it if necessary."""
    if version == RUNNING_VERSION:
        return sys.executable
    uv = [str(prepare_environment(RUNNING_VERSION, "bootstrap")), "-m", "uv", "--quiet"]
    print(f"Looking for Python {version}", flush=True)
    print_executable = ["python", "-c", "import sys; print(sys.executable)"]
    result = subprocess.run(
        [*uv, "run", "--no-project", "--python", version, *print_executable],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    if result.returncode != 0:
        sys.exit(f"Install Python {version} (https://www.python.org/downloads/) and try again.")
    return result.stdout.strip()


def prepare_environment(version: str, group: str) -> Path:
    """Create or update the environment of Python `version`, and return its interpreter."""
    directory = get_environment_directory(version)
    interpreter = get_interpreter(directory)
    manifest = directory / f"installed-{version}.txt"
    if not (interpreter.exists() and manifest.exists()):
        base_interpreter = find_base_interpreter(version)
        print(f"Creating {directory.name}", flush=True)
        subprocess.run([base_interpreter, "-m", "venv", "--clear", directory], check=True)
        manifest.touch()
    required, installed = read_requirements(group), set(manifest.read_text().split())
    if not required <= installed:
        print("Installing Python packages", flush=True)
        pip_install = ["-m", "pip", "install", "--quiet"]
        subprocess.run([interpreter, *pip_install, *sorted(required)], check=True)
        manifest.write_text("\n".join(required | installed))
    return interpreter


def main() -> int:
    if sys.version_info < MINIMUM_VERSION:
        sys.exit(f"digitlab needs Python 3.14 or newer, but this is {RUNNING_VERSION}.")
    options, extra_arguments = parse_arguments()
    version = PINNED_VERSION if options.command in PINNED_COMMANDS else RUNNING_VERSION
    is_active = Path(sys.prefix).resolve() == get_environment_directory(version).resolve()
    if is_active and os.environ.get("DIGITLAB_PREPARED"):
        from sitebuild.commands import run_command

        return run_command(options, extra_arguments)
    interpreter = prepare_environment(version, options.command)
    environment = os.environ | {"PYTHONPATH": str(ROOT / "py"), "DIGITLAB_PREPARED": "1"}
    environment |= {"OPENBLAS_NUM_THREADS": "1"} if options.command == "pretrain" else {}
    return subprocess.run([interpreter, __file__, *sys.argv[1:]], env=environment).returncode


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
    except subprocess.CalledProcessError as error:
        sys.exit(f"This command failed: {' '.join(map(str, error.cmd))[:300]}")
