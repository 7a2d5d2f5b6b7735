"""Recognises common unsupported formats, so that the error can say how to convert the file."""

import re

from ...nn import DigitlabError
from ..errors import make_no_label_directories_error
from .base import InputFile

BOM_AND_WHITESPACE = b"\xef\xbb\xbf \r\n\t"
UTF_16_SIGNATURE = re.compile(rb"\xff\xfe|\xfe\xff|([\t-~]\0){4}|(\0[\t-~]){4}")
XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
LIBSVM_SIGNATURE = re.compile(rb"[-+]?[\d.]+( +\d+:[-+\d.e]+){3}")
ARCHIVE_SIGNATURE = re.compile(rb"Rar!|7z\xbc\xaf|BZh\d|\xfd7zXZ|.{257}ustar", re.DOTALL)
IMAGE_SIGNATURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP", re.DOTALL)
SPREADSHEET_MEMBERS = {"xl/workbook.xml", "content.xml"}
DOCUMENT_KIND_BY_MEMBER = {"word/document.xml": "Word", "ppt/presentation.xml": "PowerPoint"}


def _make_spreadsheet_error(name: str) -> DigitlabError:
    return DigitlabError(
        "spreadsheet", '{name} is a spreadsheet. Open it, and save it as "CSV UTF-8".', name=name
    )


def _make_document_error(name: str, kind: str) -> DigitlabError:
    return DigitlabError(
        "document",
        "{name} is a document ({kind}), which cannot be read as a data set. Export its images as "
        "PNG or JPEG, with one directory for each label, or its table as CSV.",
        name=name,
        kind=kind,
    )


def reject_office_document(file: InputFile) -> None:
    """Raise `DigitlabError` if the zip archive `file` is a spreadsheet or another document."""
    member_names = set(file.member_names)
    if member_names & SPREADSHEET_MEMBERS:
        raise _make_spreadsheet_error(file.name)
    for member_name, kind in DOCUMENT_KIND_BY_MEMBER.items():
        if member_name in member_names:
            raise _make_document_error(file.name, kind)


def reject_unsupported_format(file: InputFile) -> None:
    """Raise `DigitlabError` if `file` is empty, or has the signature of an unsupported format."""
    head, name = file.head, file.name
    if not head.strip(BOM_AND_WHITESPACE):
        raise DigitlabError("empty_file", "{name} is empty. Save or download it again.", name=name)
    if UTF_16_SIGNATURE.match(head):
        raise DigitlabError(
            "utf_16", '{name} is text in UTF-16. Open it, and save it as "CSV UTF-8".', name=name
        )
    if head.startswith(XLS_SIGNATURE):
        raise _make_spreadsheet_error(name)
    if head.startswith(b"%PDF-"):
        raise _make_document_error(name, "PDF")
    if head.startswith(b"MATLAB"):
        raise DigitlabError(
            "matlab",
            "{name} is a MATLAB file. In MATLAB, save it as CSV with writematrix([labels, images], "
            '"data.csv"); or open it with scipy.io.loadmat, and save it with numpy.savez.',
            name=name,
        )
    if head.startswith(b"\x89HDF"):
        raise DigitlabError(
            "hdf5",
            "{name} is an HDF5 file. Open it with h5py, and save its arrays with "
            'numpy.savez("data.npz", images=..., labels=...).',
            name=name,
        )
    if LIBSVM_SIGNATURE.match(head):
        raise DigitlabError(
            "libsvm",
            "{name} is in libsvm's sparse format. Open it with scikit-learn's load_svmlight_file, "
            'and save it with numpy.savez("data.npz", images=X.toarray(), labels=y).',
            name=name,
        )
    if ARCHIVE_SIGNATURE.match(head):
        raise DigitlabError(
            "unsupported_archive",
            "{name} is an archive, but not a zip. Extract it first.",
            name=name,
        )
    if IMAGE_SIGNATURE.match(head):  # a single image has no label
        raise make_no_label_directories_error(name)
