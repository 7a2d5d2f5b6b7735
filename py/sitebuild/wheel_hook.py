"""Builds the site into the wheel, so an installed digitlab needs no Node and no network."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class SiteHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        sys.path.insert(0, str(Path(self.root) / "py"))
        from sitebuild.site import build_site

        # It must outlive this call, and is deleted when the hook is garbage-collected.
        self._temporary_directory = tempfile.TemporaryDirectory()
        site_directory = Path(self._temporary_directory.name) / "site"
        build_site(site_directory)
        build_data["force_include"][str(site_directory)] = "digitlab/site"
