"""The endpoint with which a starting worker activates the SIMD kernels."""

from .. import simd
from .protocol import endpoint
from .session import Session

MAX_REASON_LENGTH = 200


@endpoint
def install_kernels(_session: Session, path: str, itemsize: int) -> str | None:
    """Install the kernels in the library at `path`, for floats of `itemsize` bytes.

    Returns:
        None on success, and otherwise the reason why NumPy retains its stock loops.
    """
    try:
        simd.install_kernels(path, itemsize)
    except Exception as error:  # whatever failed, the stock loops still give correct results
        return str(error)[:MAX_REASON_LENGTH] or type(error).__name__
    return None
