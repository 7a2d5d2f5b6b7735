"""Runs esbuild on the page's entry points."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .tools import ROOT_DIR, SITEBUILD_DIR, WEB_DIR, read_node_output

type BundleFormat = Literal["module", "classic", "legacy"]  # defined in bundle.ts


@dataclass(frozen=True)
class Bundle:
    """The file names of a bundle's outputs. `stylesheet` is empty if it imports no CSS."""

    script: str
    stylesheet: str
    lazy_chunks: list[str]


class Bundler:
    """Bundles entry points, and collects their `source_paths` for the licence notices."""

    def __init__(self, temporary_directory: Path) -> None:
        self._temporary_directory = temporary_directory
        self.source_paths: set[str] = set()

    def write_bundle(
        self,
        entry_point: str,
        output_directory: Path,
        config: Mapping[str, object],
        bundle_format: BundleFormat = "module",
    ) -> Bundle:
        """Bundle `entry_point`, a path in web/, with `config` as the value of the global `SITE`."""
        config_path = self._temporary_directory / "site.json"
        config_path.write_text(json.dumps(config))
        entry_path = WEB_DIR / entry_point
        metafile = json.loads(
            read_node_output(
                SITEBUILD_DIR / "bundle.ts",
                entry_path,
                output_directory,
                f"--format={bundle_format}",
                f"--config={config_path}",
            )
        )
        self.source_paths |= metafile["inputs"].keys()
        # Each dynamically imported module is an entry point too.
        scripts_by_entry_point = {
            output["entryPoint"]: path
            for path, output in metafile["outputs"].items()
            if "entryPoint" in output and path.endswith(".js")
        }
        script = scripts_by_entry_point.pop(entry_path.relative_to(ROOT_DIR).as_posix())
        return Bundle(
            script=Path(script).name,
            stylesheet=Path(metafile["outputs"][script].get("cssBundle", "")).name,
            lazy_chunks=[Path(path).name for path in scripts_by_entry_point.values()],
        )

    def build_script(
        self, entry_point: str, config: Mapping[str, object], bundle_format: BundleFormat
    ) -> str:
        """Return the source of `entry_point` bundled as one classic or legacy script."""
        bundle = self.write_bundle(entry_point, self._temporary_directory, config, bundle_format)
        return (self._temporary_directory / bundle.script).read_text(encoding="utf-8")
