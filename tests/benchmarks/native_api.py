"""The Python API outside the browser."""

import time
import warnings
from statistics import mean, median

import numpy as np
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from digitlab import NN, data_loader, read_image, read_strokes
from harness import Row, create_row
from synthetic_handwriting import make_photo, make_strokes

EPOCH_COUNT = 4
# Label, hidden layers, activation, optimizer and learning rate.
# scikit-learn's output is always softmax.
NETWORKS = [
    ("784-100-10, sigmoid", [100], "sigmoid", "sgd", 0.5),
    ("784-256-128-10, ReLU, Adam", [256, 128], "relu", "adam", 0.001),
]


def measure_call_seconds(function, *arguments, **keywords):
    start = time.perf_counter()
    function(*arguments, **keywords)
    return time.perf_counter() - start


def compare_with_scikit_learn(_):
    training = data_loader.load().training
    scaled_inputs = training.inputs / np.float32(255)
    for name, hidden, activation, optimiser, eta in NETWORKS:
        for thread_count in 1, 2:
            digitlab_times, full_cost_times, peer_times = [], [], []
            options = {
                "solver": optimiser,
                "alpha": 0,
                "batch_size": 100,
                "momentum": 0,
                "nesterovs_momentum": False,
            }
            with threadpool_limits(thread_count), warnings.catch_warnings(action="ignore"):
                for seed in range(3):
                    for times, full_cost in (digitlab_times, False), (full_cost_times, True):
                        nn = NN([784, *hidden, 10], activation, "softmax", "xavier", seed)
                        times.append(
                            measure_call_seconds(
                                nn.train,
                                training,
                                EPOCH_COUNT,
                                100,
                                eta,
                                optimiser=optimiser,
                                full_cost=full_cost,
                            )
                        )
                    peer = MLPClassifier(
                        hidden,
                        activation.replace("sigmoid", "logistic"),
                        learning_rate_init=eta,
                        max_iter=EPOCH_COUNT,
                        **options,
                    )
                    peer_times.append(
                        measure_call_seconds(peer.fit, scaled_inputs, training.targets)
                    )
            rate, peer_time = (
                EPOCH_COUNT * len(training) / median(digitlab_times),
                median(peer_times),
            )
            full_cost_ratio = peer_time / median(full_cost_times)
            detail = f"({rate:,.0f}/s; {full_cost_ratio:.2f}× with full_cost=True)"
            yield create_row(
                f"{name}, {thread_count} thread(s), against scikit-learn",
                round(peer_time / median(digitlab_times), 2),
                "×",
                detail,
            )


def measure_classic_accuracy(_):
    training, _, test = data_loader.load()
    accuracies = []
    for seed in range(5):
        nn = NN([784, 100, 10], seed=seed)
        nn.train(training, 30, 100, 3.0, full_cost=False)
        accuracies.append(nn.evaluate(test) / 100)
    yield create_row(
        "the classic program, mean of five seeds", mean(accuracies), "%", str(accuracies)
    )


def measure_api_calls(_):
    training, _, test = data_loader.load()
    photo = make_photo("\n".join(["3141592653"] * 10), (4000, 3000), 135, pitch=170)
    for layers in [784, 100, 10], [784, 1024, 512, 10]:
        nn = NN(layers, seed=0)
        yield Row(
            f"{layers}: gradient check",
            f"{1000 * measure_call_seconds(nn.check_backprop, training[:4]):.0f} ms",
        )
        yield Row(
            f"{layers}: evaluating 10,000",
            f"{1000 * measure_call_seconds(nn.evaluate, test):.0f} ms",
        )
    yield Row("data_loader.load()", f"{measure_call_seconds(data_loader.load):.2f} s")
    strokes = make_strokes("204857")
    seconds = median(measure_call_seconds(read_strokes, strokes) for _ in range(9))
    yield create_row("read_strokes, six digits", 1000 * seconds, "ms")
    yield Row(
        "read_image, 12 megapixels and 100 digits",
        f"{measure_call_seconds(read_image, photo):.2f} s",
    )
