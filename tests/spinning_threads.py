"""Detects an infinite loop in a browser that this process started. It needs Linux's /proc.

A looping thread is always in the running state, however little CPU time a busy machine gives it.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

CAN_INSPECT_THREADS = Path(f"/proc/self/task/{os.getpid()}/children").exists()
SAMPLE_COUNT = 10
SAMPLE_INTERVAL_SECONDS = 0.03
TIMEOUT_SECONDS = 60


def list_descendant_threads(pid):
    """Return the /proc directory of each thread of each descendant of the process `pid`."""
    threads = []
    for children_path in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):  # it has exited
            for child_pid in children_path.read_text().split():
                threads += Path(f"/proc/{child_pid}/task").iterdir()
                threads += list_descendant_threads(child_pid)
    return threads


def is_running(thread):
    with suppress(OSError):
        return (thread / "stat").read_text().rpartition(") ")[2].startswith("R")
    return False


def find_spinning_threads():
    """Return the threads that are running in each of several samples."""
    threads = list_descendant_threads(os.getpid())
    for _ in range(SAMPLE_COUNT):
        threads = [thread for thread in threads if is_running(thread)]
        time.sleep(SAMPLE_INTERVAL_SECONDS)
    return threads


def wait_until_spinning(expected):
    """Wait until whether any thread spins equals `expected`."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while CAN_INSPECT_THREADS and bool(threads := find_spinning_threads()) != expected:
        assert time.monotonic() < deadline, f"Spinning threads: {threads}"
