"""Imports the user's files. It is separate from `store` so that the parsers load on first use."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from ...data_loader.importer import ImportResult, import_paths
from ...data_loader.preprocessing.modes import PreprocessingMode, RequestedMode
from ...data_loader.tasks import DecodeRequest, ImportTask
from ..images import RgbaImage, decode_rgba
from ..protocol import Job, PageRequest, SerializedError, endpoint
from ..session import Session
from .store import DatasetPreview, create_preview

type DecodedImages = Sequence[RgbaImage | None]


class ImportSummary(TypedDict):
    """The imported data, the preprocessing mode that was applied, and what was changed."""

    preview: DatasetPreview
    mode: PreprocessingMode
    warnings: list[SerializedError]


def _run_with_page_decoder(
    task: ImportTask[ImportResult],
) -> Job[None, ImportResult, DecodeRequest, DecodedImages]:
    """Run `task`, sending its image files to the page to be decoded."""
    response = None
    while True:
        try:
            request = task.send(response)
        except StopIteration as stop:
            result: ImportResult = stop.value
            return result
        if request is None:
            response = None
            yield None
        else:
            images = yield PageRequest(request)
            response = [decode_rgba(image) if image else None for image in images]


@endpoint
def import_files(
    session: Session, paths: Sequence[str], label_column: str | None, mode: RequestedMode
) -> Job[None, ImportSummary, DecodeRequest, DecodedImages]:
    """Read `paths` as the pending import. No data set changes until `store.accept_import`.

    Args:
        session: The worker's state.
        paths: Files or directories in the worker's file system.
        label_column: As for `data_loader.read`.
        mode: The preprocessing mode, or "auto".

    Raises:
        DigitlabError: If the files are invalid. The previous pending import then remains.
    """
    task = import_paths([Path(path) for path in paths], label_column, mode)
    result = yield from _run_with_page_decoder(task)
    session.pending_import = result.splits
    return {
        "preview": create_preview(result.splits),
        "mode": result.mode,
        "warnings": [
            {"code": warning.code, "values": warning.values, "message": str(warning)}
            for warning in result.warnings
        ],
    }
