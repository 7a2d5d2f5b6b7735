"""Assembles the site. The name of every file under assets/ includes a hash of its content."""

import base64
import json
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import TypedDict

from digitlab.data_loader import Splits, mnist, sample, serialization

from . import content_security, kernels, licences, packages, runtime
from .api_types import write_api_types
from .bundler import Bundler
from .tools import (
    DIST_DIR,
    PACKAGE_DIR,
    WEB_DIR,
    build_cached_directory,
    compute_sha256,
    install_node_packages,
)

NAME_HASH_LENGTH = 10  # hexadecimal digits
KERNEL_ITEM_SIZES = {"kernels": 4, "doubles": 8}  # bytes per float, by asset name
WORKER_ENTRY_POINT = "worker/worker.ts"


class Asset(TypedDict):
    """An entry of `SITE.assets`, which web/globals.d.ts declares."""

    file: str
    size: int


class OfflineFile(TypedDict):
    """An entry of `SITE.offline`."""

    path: str
    key: str
    integrity: str
    onDemand: bool


def _build_mnist_subset(training_size: int) -> Path:
    def write_subset(output_directory: Path) -> None:
        sizes = training_size, mnist.HELD_OUT_SIZE, mnist.HELD_OUT_SIZE
        splits = Splits(*map(sample, mnist.load(), sizes, strict=True))
        serialization.save_splits(splits, output_directory / "subset.npz", compress=True)

    source_paths = sorted(
        [*PACKAGE_DIR.glob("data_loader/**/*.py"), *PACKAGE_DIR.glob("nn/serialization/*.py")]
    )
    directory = build_cached_directory(f"subset-{training_size}", source_paths, write_subset)
    return directory / "subset.npz"


def _write_asset(assets_directory: Path, stem: str, suffix: str, content: bytes) -> Asset:
    file_name = f"{stem}-{compute_sha256(content)[:NAME_HASH_LENGTH]}{suffix}"
    (assets_directory / file_name).write_bytes(content)
    return {"file": file_name, "size": len(content)}


def _write_worker_assets(
    assets_directory: Path, subset_size: int, include_full_mnist: bool
) -> dict[str, Asset]:
    """Write the runtime, the SIMD kernels and the data, and return them by asset name."""
    assets = {}
    paths_by_name = runtime.build_runtime_files() | {"subset": _build_mnist_subset(subset_size)}
    for name, path in paths_by_name.items():
        assets[name] = _write_asset(assets_directory, name, path.suffix, path.read_bytes())
    for name, item_size in KERNEL_ITEM_SIZES.items():
        module = kernels.assemble_module(item_size)
        assets[name] = _write_asset(assets_directory, name, ".wasm", module)
    if include_full_mnist:
        for path in sorted(mnist.DIRECTORY.glob("*.gz")):
            # Some hosts serve .gz files with Content-Encoding, which would decompress them early.
            stem = f"mnist-{path.stem}"
            assets[path.name] = _write_asset(assets_directory, stem, ".bin", path.read_bytes())
    return assets


def _render_index_page(guard_script: str, frame_script: str, substitutions: dict[str, str]) -> str:
    template = Template((WEB_DIR / "index.html").read_text(encoding="utf-8"))
    policy = content_security.build_page_policy(
        guard_script, frame_script, packages.get_distribution_url()
    )
    return template.substitute(substitutions, policy=policy, guard=guard_script)


def _list_offline_files(site_directory: Path) -> list[OfflineFile]:
    """Return what the service worker caches. Full MNIST is large, so it is cached on demand."""
    offline_files: list[OfflineFile] = []
    for path in sorted(site_directory.rglob("*")):
        if not path.is_file() or path.name.startswith("."):
            continue
        url = path.relative_to(site_directory).as_posix()
        if url.startswith(f"{packages.BUNDLE_DIRECTORY}/"):
            continue  # the page caches each package that it loads
        sha256 = compute_sha256(path)
        offline_files.append(
            {
                "path": url,
                "key": url if url.startswith("assets/") else f"{url}?{sha256[:NAME_HASH_LENGTH]}",
                "integrity": "sha256-" + base64.b64encode(bytes.fromhex(sha256)).decode(),
                "onDemand": path.name.startswith("mnist-"),
            }
        )
    return offline_files


def _write_site(
    site_directory: Path,
    bundler: Bundler,
    subset_size: int,
    include_full_mnist: bool,
    bundled_packages: Sequence[str],
) -> None:
    """Write each file after the files whose hashed names it refers to."""
    shutil.copytree(WEB_DIR / "static", site_directory)
    (site_directory / ".nojekyll").touch()
    assets_directory = site_directory / "assets"
    assets_directory.mkdir()
    assets = _write_worker_assets(assets_directory, subset_size, include_full_mnist)
    lock = json.loads((runtime.PYODIDE_DIR / "pyodide-lock.json").read_text(encoding="utf-8"))
    packages.write_packages(
        site_directory, lock["packages"], packages.get_distribution_url(), bundled_packages
    )
    config: dict[str, object] = {
        "bundled": subset_size,
        "hasAllMnist": include_full_mnist,
        "pyodide": lock["info"],
        "assets": assets,
    }

    # The sandbox cannot import modules, so it receives the worker as one classic script.
    sandbox_script = bundler.build_script(WORKER_ENTRY_POINT, config, "classic")
    assets["sandbox"] = _write_asset(assets_directory, "sandbox", ".js", sandbox_script.encode())
    worker = bundler.write_bundle(WORKER_ENTRY_POINT, assets_directory, config)
    config["worker"] = worker.script
    frame_script = bundler.build_script("worker/frame.ts", config, "classic")
    config["sandboxDocument"] = content_security.build_sandbox_document(frame_script)
    page = bundler.write_bundle("main.ts", assets_directory, config)

    index_page = _render_index_page(
        bundler.build_script("guard.ts", config, "legacy"),
        frame_script,
        {
            "script": page.script,
            "stylesheet": page.stylesheet,
            "chunks": " ".join(page.lazy_chunks),
            "worker": worker.script,
        },
    )
    # Text mode would write CRLF on Windows. Git would convert it, and the hashes would not match.
    (site_directory / "index.html").write_bytes(index_page.encode())
    notices = licences.build_licence_notices(bundler.source_paths)
    (site_directory / "licences.txt").write_bytes(notices.encode())

    # A service worker's URL must not change, and Firefox does not run one as a module.
    config["offline"] = _list_offline_files(site_directory)
    bundler.write_bundle("sw.ts", site_directory, config, "classic")


def build_site(
    output_directory: Path = DIST_DIR,
    subset_size: int = mnist.SUBSET_SIZE,
    include_full_mnist: bool = True,
    bundled_packages: Sequence[str] = (),
) -> None:
    """Build the site.

    Args:
        output_directory: Replaced once the build has succeeded.
        subset_size: The number of MNIST training examples that load with the page.
        include_full_mnist: Whether to include all of MNIST, for download on demand.
        bundled_packages: Packages of Pyodide's distribution that the site serves itself.
    """
    install_node_packages()
    write_api_types()
    with tempfile.TemporaryDirectory() as temporary_directory:
        staging_directory = Path(temporary_directory) / "site"
        bundler = Bundler(Path(temporary_directory))
        _write_site(staging_directory, bundler, subset_size, include_full_mnist, bundled_packages)
        if output_directory.exists():
            shutil.rmtree(output_directory)
        shutil.move(staging_directory, output_directory)
