"""The commands of build.py, which run in the prepared virtual environment."""

import os
import subprocess
import sys
from argparse import Namespace

from digitlab.server import serve_site

from .site import build_site
from .tools import DIST_DIR, NODE_MODULES_DIR, ROOT_DIR, run_node


def _run_python(*arguments: str) -> int:
    return subprocess.run([sys.executable, *arguments], cwd=ROOT_DIR).returncode


def _run_linters() -> None:
    for tool in ["ruff", "check"], ["ruff", "format", "--check"]:
        subprocess.run([sys.executable, "-m", *tool], cwd=ROOT_DIR, check=True)
    run_node(NODE_MODULES_DIR / "@biomejs" / "biome" / "bin" / "biome", "ci", "--error-on-warnings")
    for project in "web", "web/worker", "py/sitebuild":
        run_node(NODE_MODULES_DIR / "typescript" / "bin" / "tsc", "--project", project)


def _run_pytest(*arguments: str) -> int:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the two test processes have a core each
    return _run_python("-m", "pytest", "-q", "-n", "2", "--dist", "loadgroup", *arguments)


def _run_all_checks() -> int:
    # mypy takes over a minute on NumPy's overloads, on one core, so it runs beside the rest.
    with subprocess.Popen([sys.executable, "-m", "mypy"], cwd=ROOT_DIR) as mypy:
        _run_linters()
        run_node("--import", "./tests/web/environment.ts", "--test", "tests/web/**/*.test.ts")
        pytest_status = _run_pytest()
    if mypy.returncode != 0:
        raise subprocess.CalledProcessError(mypy.returncode, ["mypy"])
    return pytest_status


def run_command(options: Namespace, extra_arguments: list[str]) -> int:
    """Run `options.command`, with `extra_arguments` for pytest or the benchmarks.

    Returns:
        The exit status.
    """
    if options.command == "pretrain":
        from .pretrain import pretrain_networks

        pretrain_networks()
        return 0
    build_site(DIST_DIR, options.subset, not options.no_full_mnist, options.bundle_packages)
    print("Built the site in dist/", flush=True)
    if options.command == "serve":
        serve_site(DIST_DIR, options.port, options.host)
    if options.command in ("build", "serve"):
        return 0

    from .browser import find_or_install_browser

    os.environ["DIGITLAB_BROWSER"] = find_or_install_browser()
    if options.command == "bench":
        return _run_python("tests/benchmarks", *extra_arguments)
    return _run_pytest(*extra_arguments) if extra_arguments else _run_all_checks()
