"""Provides the bundled MNIST under the imports, file names and URLs that tutorials use.

`formats` maps file names to contents, `file_system` and `downloads` redirect requests for those
names, and `modules` provides the loader functions of Keras, scikit-learn and `mnist`.
"""

from pathlib import Path

from . import downloads, file_system, modules, notes
from .modules import is_provided_module

__all__ = ["install_mnist_sources", "is_provided_module"]


def install_mnist_sources(project_root: Path) -> None:
    """Install the hooks for a new namespace, and delete the previous one's generated files."""
    file_system.delete_generated_files()
    notes.displayed_codes.clear()
    file_system.install_hooks(project_root)
    modules.install_finder(
        {
            "urllib.request": downloads.patch_urllib,
            "sklearn.datasets": modules.patch_sklearn_datasets,
        }
    )
