"""The copy of a project's files that programs see, and the changes that they make to it."""

import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from .display import display_note

PROJECT_ROOT = Path("/project")
MAX_WRITTEN_MEGABYTES = 250  # of the files that one run returns to the page
# A recorded file is dated this far back, so that a write in the same clock tick changes its time.
BACKDATING_SECONDS = 2

type FileSignature = tuple[int, int, int]  # inode, modification time in nanoseconds, size


class IncomingFile(TypedDict):
    path: str
    bytes: memoryview


class WrittenFile(TypedDict):
    path: str
    bytes: bytes


class WrittenFileChanges(TypedDict):
    written: list[WrittenFile]
    deleted: list[str]


def _get_signature(status: os.stat_result) -> FileSignature:
    return status.st_ino, status.st_mtime_ns, status.st_size


def _iterate_files(directory: str, prefix: str = "") -> Iterator[tuple[str, FileSignature]]:
    """Yield the relative path and the signature of each file, except for symbolic links."""
    with suppress(FileNotFoundError), os.scandir(directory) as entries:
        for entry in entries:
            if entry.is_file(follow_symlinks=False):
                yield prefix + entry.name, _get_signature(entry.stat())
            elif entry.is_dir(follow_symlinks=False) and entry.name != "__pycache__":
                yield from _iterate_files(entry.path, f"{prefix}{entry.name}/")


class ProjectDirectory:
    """Paths are relative to `root`, with forward slashes.

    Attributes:
        modified_modules: The `.py` files that have changed since the reloader last cleared it.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self.modified_modules: set[Path] = set()
        self._signatures: dict[str, FileSignature] = {}  # of the files that the page knows

    def clear(self) -> None:
        """Delete all files."""
        os.chdir(self.root.parent)
        shutil.rmtree(self.root, ignore_errors=True)
        self._signatures.clear()

    def apply_changes(self, written: Sequence[IncomingFile], deleted: Sequence[str]) -> None:
        """Apply the page's changes, which `collect_changes` will not report back."""
        for path in deleted:
            (self.root / path).unlink(missing_ok=True)
            self._record_deletion(path)
            with suppress(OSError):  # stops at the first directory that is not empty
                for directory in Path(path).parents[:-1]:
                    (self.root / directory).rmdir()
        for file in written:
            target = self.root / file["path"]
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.is_symlink():
                target.unlink()
            target.write_bytes(file["bytes"])
            self._record_file(file["path"])

    def collect_changes(self) -> WrittenFileChanges:
        """Return what programs have written and deleted since the last call."""
        signatures = dict(_iterate_files(str(self.root)))
        deleted = sorted(self._signatures.keys() - signatures.keys())
        for path in deleted:
            self._record_deletion(path)
        written: list[WrittenFile] = []
        remaining_bytes = MAX_WRITTEN_MEGABYTES * 10**6
        for path, signature in signatures.items():
            if signature == self._signatures.get(path):
                continue
            self._record_file(path)
            *_, size = signature
            if size <= remaining_bytes:
                remaining_bytes -= size
                written.append({"path": path, "bytes": (self.root / path).read_bytes()})
            else:
                display_note(
                    "written_file_too_large",
                    "{path} was not saved, because one run can save at most {megabytes} MB.",
                    path=path,
                    megabytes=MAX_WRITTEN_MEGABYTES,
                )
        return {"written": written, "deleted": deleted}

    def _record_file(self, path: str) -> None:
        target = self.root / path
        os.utime(target, (time.time() - BACKDATING_SECONDS,) * 2)
        self._signatures[path] = _get_signature(target.stat())
        if path.endswith(".py"):
            self.modified_modules.add(target)

    def _record_deletion(self, path: str) -> None:
        self._signatures.pop(path, None)
        if path.endswith(".py"):
            self.modified_modules.add(self.root / path)
