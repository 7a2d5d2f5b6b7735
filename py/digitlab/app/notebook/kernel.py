"""The namespace in which a script, or all cells of a notebook, run."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module, invalidate_caches
from inspect import unwrap
from pathlib import Path
from types import ModuleType

from ... import pyplot
from ...nn import DigitlabError
from ..images import decode_strokes
from ..recognition.subjects import Subject, read_subject
from ..session import PRETRAINED_ID, Session
from . import environment
from .cells import execute_cell, execute_script, is_writefile_cell, register_source
from .cost_chart import CostChartRecorder
from .display import display_as_note, display_item
from .imported_datasets import ImportedDataset, extend_read_function
from .ipython_display import display
from .isolation import InterpreterSnapshot
from .mnist_sources import install_mnist_sources
from .project_files import ProjectDirectory
from .project_modules import EditedLibrary, reload_modules, unload_shadowed_modules


def get_cell_file_name(execution_count: int) -> str:
    return f"In[{execution_count}]"


class Kernel:
    """Runs programs on the copy of a project at `root`. Call `reset` before the first."""

    def __init__(self, root: Path) -> None:
        self.directory = ProjectDirectory(root)
        self.snapshot = InterpreterSnapshot(root)
        self._main_module = ModuleType("__main__")
        self._edited_library: EditedLibrary | None = None

    @property
    def variables(self) -> dict[str, object]:
        return vars(self._main_module)

    def reset(self, path: str) -> None:
        """Start a new namespace for the script or notebook at `path`, in its own directory."""
        self.snapshot.restore_all()
        root = self.directory.root
        working_directory = (root / path).parent
        working_directory.mkdir(parents=True, exist_ok=True)
        os.chdir(working_directory)
        self.directory.modified_modules.clear()
        self._edited_library = EditedLibrary(root) if self._has_library_files() else None
        self._main_module = sys.modules["__main__"] = ModuleType("__main__")
        if path.startswith("digitlab/"):  # a library file has relative imports
            self._main_module.__package__ = ".".join(Path(path).parent.parts)
        sys.argv = [Path(path).name]
        sys.dont_write_bytecode = True  # a cached module could hide an edit
        environment.install_substitutes()
        install_mnist_sources(root)
        pyplot.reset_state(display_item, display_as_note)
        sys.path.insert(0, str(working_directory))
        unload_shadowed_modules(working_directory)

    @contextmanager
    def connect_library(
        self, session: Session, subject: Subject, datasets: Sequence[ImportedDataset]
    ) -> Iterator[None]:
        """Within a `with` block, digitlab has the project's edits, the canvas and the data sets."""
        invalidate_caches()
        self._check_library_is_current()
        with ExitStack() as stack:
            if self._edited_library:
                stack.enter_context(self._edited_library.activate())
            canvas = vars(import_module("digitlab.canvas"))
            canvas["strokes"] = decode_strokes(subject) if subject["kind"] == "strokes" else []
            canvas["_read_canvas"] = lambda: read_subject(session, PRETRAINED_ID, subject)[0]
            data_loader = vars(import_module("digitlab.data_loader"))
            data_loader["read"] = extend_read_function(
                unwrap(data_loader["read"]), session, datasets
            )
            observe_steps = import_module("digitlab.nn.trainer").observe_steps
            stack.enter_context(observe_steps(CostChartRecorder(display_item).record_step))
            yield

    def run_script(self, source: str, path: str) -> None:
        absolute_path = self.directory.root / path
        register_source(source, str(absolute_path))
        execute_script(source, absolute_path, self.variables)

    def run_cell(self, source: str, execution_count: int) -> None:
        if not is_writefile_cell(source):  # which may be about to fix a module
            reload_modules(self.directory.modified_modules, self.directory.root)
        self.variables.setdefault("display", display)
        execute_cell(source, get_cell_file_name(execution_count), self.variables)

    def _has_library_files(self) -> bool:
        return any((self.directory.root / "digitlab").rglob("*.py"))

    def _check_library_is_current(self) -> None:
        """Reloading one module would leave the rest of the library with its old definitions."""
        library_directory = self.directory.root / "digitlab"
        if any(path.is_relative_to(library_directory) for path in self.directory.modified_modules):
            raise DigitlabError(
                "library_changed",
                "Your copy of digitlab has changed. Press Restart and run the cells again.",
            )
