"""Endpoints that start, advance, save and restore the user's run."""

import io
import math
import time
from typing import TypedDict

from ...data_loader import Splits, mnist, sample
from ...nn import NN
from ...nn.serialization.model_file import read_archive
from ..protocol import Job, endpoint
from ..session import MNIST_ID, SLICE_SECONDS, Session
from .checkpoints import StoredRun, restore_progress, serialize_checkpoint
from .controls import check_settings
from .report import RunReport
from .run import Run
from .settings import SettingsInput, TrainingSettings, create_network, parse_settings

REPORT_INTERVAL_SECONDS = 0.15
ADVICE_INTERVAL_SECONDS = 3.0


class RunCheckpoint(TypedDict):
    report: RunReport
    file: bytes


def _get_open_run(session: Session) -> Run:
    assert session.run, "The page must start or restore a run first."
    return session.run


def _select_splits(session: Session, settings: TrainingSettings, dataset_id: str) -> Splits:
    """Return the examples that a run with `settings` trains, validates and tests on."""
    example_count = settings["examples"]
    training, validation, test = session.datasets[dataset_id]
    if dataset_id != MNIST_ID:
        training = sample(training, example_count)
    elif example_count <= len(training):
        # The bundled subset is itself a sample, and each smaller sample is a prefix of it.
        training = training[:example_count]
    else:
        session.all_mnist = session.all_mnist or mnist.load()
        training = sample(session.all_mnist.training, example_count)
        test = session.all_mnist.test
    return Splits(training, sample(validation, mnist.HELD_OUT_SIZE), test)


def create_run(session: Session, values: SettingsInput, dataset_id: str) -> Run:
    """Return a run at step 0. It does not replace `session.run`.

    Raises:
        DigitlabError: If the settings `values` are invalid for the data set.
    """
    settings = check_settings(session, values, dataset_id)
    splits = _select_splits(session, settings, dataset_id)
    return Run(settings, dataset_id, splits, create_network(settings, splits.training))


@endpoint
def start_run(session: Session, values: SettingsInput, dataset_id: str) -> RunReport:
    """Open a new run at step 0. If the settings `values` are invalid, the open run remains."""
    run = session.run = create_run(session, values, dataset_id)
    run.snapshots.record_step(0, run.nn)
    return run.create_report()


@endpoint
def train_run(session: Session) -> Job[RunReport, None]:
    """Train until the run finishes or the page cancels the job, with periodic reports."""
    run = _get_open_run(session)
    last_report_time = -math.inf
    last_advice_time = time.perf_counter()
    while run.train_for(SLICE_SECONDS):
        now = time.perf_counter()
        if now - last_advice_time > ADVICE_INTERVAL_SECONDS:
            run.update_advice()
            last_advice_time = now
        if now - last_report_time > REPORT_INTERVAL_SECONDS:
            last_report_time = now
            yield run.create_report()
        else:
            yield None


@endpoint
def step_run(session: Session) -> None:
    """Train on one mini-batch. After the last one, also evaluate on the test set."""
    run = _get_open_run(session)
    run.train_for(math.inf, until_step=run.trainer.steps + 1)


@endpoint
def evaluate_run(session: Session) -> Job[RunReport, None]:
    """Report on a stopped run at once, after validation, and again after diagnosis."""
    run = _get_open_run(session)
    yield run.create_report()
    yield from run.evaluate_current_weights()
    yield run.create_report()
    run.update_advice()
    yield run.create_report()


@endpoint
def close_run(session: Session) -> None:
    """Release the open run."""
    session.run = None


@endpoint
def create_checkpoint(session: Session) -> RunCheckpoint:
    """Return the open run's checkpoint file, with a report of the same step."""
    run = _get_open_run(session)
    return {"report": run.create_report(), "file": serialize_checkpoint(run)}


@endpoint
def restore_checkpoint(session: Session, file: memoryview, extra_epochs: int = 0) -> RunReport:
    """Open the run in a checkpoint `file`, and extend it by `extra_epochs`.

    Raises:
        DigitlabError: If the file is damaged, or its settings are invalid for its data set.
    """
    config, arrays = read_archive(io.BytesIO(file))
    stored: StoredRun = config["run"]
    settings = parse_settings(stored["settings"])
    if extra_epochs:
        settings["epochs"] += extra_epochs
        stored["test_right"] = None
    dataset_id = stored["data"]
    check_settings(session, settings, dataset_id)
    splits = _select_splits(session, settings, dataset_id)

    nn = NN.from_config(config, arrays)
    stored_metadata = dict(nn.metadata)
    run = Run(settings, dataset_id, splits, nn)
    nn.metadata = stored_metadata  # the trainer has merged the data set's metadata into it
    restore_progress(run, stored, arrays)

    # The initial weights are not stored, because the seed reproduces them.
    initial_network = create_network(settings, splits.training)
    initial_network.names, initial_network.metadata = nn.names, nn.metadata
    run.trainer.initial_weights = initial_network.w
    run.snapshots.networks[0] = initial_network
    session.run = run
    return run.create_report()
