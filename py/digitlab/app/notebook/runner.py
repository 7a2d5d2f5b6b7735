"""Endpoints that run a user's program. The page calls them only in the sandbox."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import TypedDict

from ... import pyplot
from ...data_loader.serialization import load_splits
from ...pyplot.figure_data import FigureData
from ..protocol import Streaming, endpoint
from ..recognition.subjects import Subject
from ..session import Session
from . import matplotlib_backend
from .cost_chart import CostChartData
from .display import ClearItem, InputItem, NoteItem, ResultItem, flush_standard_streams
from .external_model import can_predict
from .imported_datasets import ImportedDataset, get_dataset_path
from .kernel import Kernel, get_cell_file_name
from .project_files import PROJECT_ROOT, IncomingFile, WrittenFileChanges
from .tracebacks import ProgramTraceback, describe_exception

# If this much cannot be allocated after a `MemoryError`, the interpreter has to be replaced.
MIN_FREE_BYTES = 32 * 2**20

type ProgramFigure = FigureData | CostChartData
type ProgramItem = ProgramFigure | NoteItem | ResultItem | ClearItem | InputItem


class ProgramExercise(TypedDict):
    chapter: str
    name: str


class ProgramRequest(TypedDict):
    source: str
    path: str  # of the script or the notebook, from the project's root
    execution_count: int | None  # None for a script. The cell with count 1 starts a namespace.
    subject: Subject  # what the canvas shows
    datasets: Sequence[ImportedDataset]
    exercise: ProgramExercise | None  # the exercise that grades it


class ProgramVerdict(TypedDict):
    """`code` is "passed", or names the mistake."""

    code: str
    values: dict[str, object]


class ProgramResult(TypedDict):
    traceback: ProgramTraceback | None
    verdict: ProgramVerdict | None
    networks: list[str]  # the top-level variables that can make predictions


class ProgramReply(TypedDict):
    result: ProgramResult
    file_changes: WrittenFileChanges


@cache
def get_kernel() -> Kernel:
    return Kernel(PROJECT_ROOT)


def _grade_exercise(exercise: ProgramExercise, variables: Mapping[str, object]) -> ProgramVerdict:
    from ...course.catalog import load_chapters  # the course is downloaded only when needed

    verdict = load_chapters()[exercise["chapter"]].exercises[exercise["name"]].grade(variables)
    return {"code": verdict["code"], "values": verdict["values"]}


def _execute(session: Session, kernel: Kernel, program: ProgramRequest) -> None:
    with kernel.connect_library(session, program["subject"], program["datasets"]):
        try:
            if program["execution_count"] is None:
                kernel.run_script(program["source"], program["path"])
            else:
                kernel.run_cell(program["source"], program["execution_count"])
        except BaseException:
            pyplot.close("all")  # the next cell must not draw on an unfinished figure
            matplotlib_backend.close_figures()
            raise
    pyplot.show(block=True)
    matplotlib_backend.show()


@endpoint
def run_program(session: Session, program: ProgramRequest) -> Streaming[ProgramItem, ProgramReply]:
    """Run a script or a cell, and send each item of its output as it is displayed.

    An exception in the program is returned as `traceback`, not raised.

    Raises:
        MemoryError: If the program has exhausted the memory.
    """
    kernel, execution_count = get_kernel(), program["execution_count"]
    session.networks, session.variables = {}, {}
    if execution_count in (None, 1):
        kernel.reset(program["path"])
    exception = verdict = None
    try:
        _execute(session, kernel, program)
        if program["exercise"]:
            verdict = _grade_exercise(program["exercise"], kernel.variables)
    except BaseException as error:
        exception = error
    if isinstance(exception, MemoryError):
        bytearray(MIN_FREE_BYTES)
    if execution_count is None:
        kernel.snapshot.restore_module_attributes()  # what follows must not call a replacement
        file_name = str(kernel.directory.root / program["path"])
    else:
        file_name = get_cell_file_name(execution_count)
    traceback = describe_exception(exception, file_name) if exception else None
    del exception  # its traceback refers to this frame, and holds the program's local variables
    flush_standard_streams()
    session.variables = {
        name: value
        for name, value in kernel.variables.items()
        if name != "_" and can_predict(value)
    }
    return {
        "result": {"traceback": traceback, "verdict": verdict, "networks": list(session.variables)},
        "file_changes": kernel.directory.collect_changes(),
    }


@endpoint
def take_initial_snapshot(_session: Session) -> None:
    """Do the imports and the snapshot ahead of time, so that the first program starts sooner."""
    get_kernel()


@endpoint
def clear_project(_session: Session) -> None:
    """Delete the files of the previous project."""
    get_kernel().directory.clear()


@endpoint
def update_project(
    _session: Session, written: Sequence[IncomingFile], deleted: Sequence[str]
) -> None:
    """Apply changes that were made to the project in the page."""
    get_kernel().directory.apply_changes(written, deleted)


@endpoint
def install_dataset(_session: Session, dataset_id: str, file: memoryview) -> None:
    """Store a data set's file for `data_loader.read` and `load_dataset`."""
    get_dataset_path(dataset_id).write_bytes(file)


@endpoint
def load_dataset(session: Session, dataset_id: str) -> None:
    """Load an installed data set, so that networks can be scored on it."""
    if dataset_id not in session.datasets:
        session.datasets[dataset_id] = load_splits(get_dataset_path(dataset_id))
