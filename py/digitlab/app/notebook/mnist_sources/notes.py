"""The lines that tell the user where a program's data came from. Each appears once in a run."""

from ..display import display_note

displayed_codes: set[str] = set()


def _record_first_use(code: str) -> bool:
    is_first_use = code not in displayed_codes
    displayed_codes.add(code)
    return is_first_use


def report_bundled_copy() -> None:
    if _record_first_use("mnist_bundled"):
        display_note("mnist_bundled", "MNIST was read from the copy that is bundled with the page.")


def report_kaggle_stand_in() -> None:
    if _record_first_use("mnist_stand_in"):
        display_note(
            "mnist_stand_in",
            "Kaggle's Digit Recognizer files were made from the bundled copy of MNIST. Kaggle's "
            "split is not public, so these rows are a stand-in and cannot be used for a "
            "submission.",
        )


def report_project_file(requested: str, path: str) -> None:
    if _record_first_use(f"mnist_project_file:{path}"):
        display_note(
            "mnist_project_file",
            "The project's file {path} was used for {requested}.",
            path=path,
            requested=requested,
        )


def report_missing_pandas() -> None:
    if _record_first_use("mnist_without_pandas"):
        display_note(
            "mnist_without_pandas",
            "pandas is not loaded, so fetch_openml returned NumPy arrays. For a DataFrame, add "
            "import pandas.",
        )
