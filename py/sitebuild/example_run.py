"""Records the run that the Train view's charts show before the user has started one.

Run `python -m sitebuild.example_run` after a change to the `quick` preset or to training.
"""

import json
import math

from digitlab import data_loader
from digitlab.app.session import MNIST_ID, Session
from digitlab.app.training.report import MetricSeries
from digitlab.app.training.runs import create_run
from digitlab.app.training.settings import PRESETS
from digitlab.data_loader.mnist import HELD_OUT_SIZE, SUBSET_SIZE

from .tools import WEB_DIR

OUTPUT_PATH = WEB_DIR / "features" / "training" / "example_run.json"
DECIMAL_COUNT = 3
BATCH_COST_STRIDE = 3  # every third point is enough for a small chart


def _round_series(series: MetricSeries, stride: int = 1) -> dict[str, list[float]]:
    return {
        "epochs": series["epochs"][::stride].round(DECIMAL_COUNT).tolist(),
        "values": series["values"][::stride].round(DECIMAL_COUNT).tolist(),
    }


def record_example_run() -> dict[str, object]:
    """Train the `quick` preset on the bundled subset, and return its settings and its curves."""
    session = Session(SUBSET_SIZE, has_all_mnist=False)
    sizes = SUBSET_SIZE, HELD_OUT_SIZE, HELD_OUT_SIZE
    samples = map(data_loader.sample, data_loader.load(), sizes, strict=True)
    session.datasets[MNIST_ID] = data_loader.Splits(*samples)
    run = create_run(session, PRESETS["quick"], MNIST_ID)
    run.train_for(math.inf)
    history = run.create_report()["history"]
    return {
        "settings": run.settings,
        "history": {
            "batch_cost": _round_series(history["batch_cost"], BATCH_COST_STRIDE),
            "epoch_cost": _round_series(history["epoch_cost"]),
            "validation_cost": _round_series(history["validation_cost"]),
            "training_accuracy": _round_series(history["training_accuracy"]),
            "validation_accuracy": _round_series(history["validation_accuracy"]),
        },
    }


if __name__ == "__main__":
    OUTPUT_PATH.write_text(json.dumps(record_example_run()) + "\n")
