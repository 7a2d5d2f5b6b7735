"""Convolution throughput of the page, single-threaded native PyTorch and browser libraries."""

import time
from importlib.util import find_spec
from math import ceil
from statistics import median

import numpy as np

from digitlab import data_loader
from digitlab.app.training.run import TRAINING_SAMPLE_SIZE, get_validation_interval
from digitlab.app.training.settings import PRESETS, create_network, parse_settings
from digitlab.nn.optimizers import SCHEDULES
from harness import TRAIN_SCRIPT, Row, create_row
from peer_training import apply_settings, build_peers, require_accuracy, write_examples
from site_server import serve_site

PRESET = PRESETS["convolution"]
# Label and overrides of the preset.
ARCHITECTURES = [
    ("the preset", {}),
    (
        "32 and 64 filters of 3×3",
        {"hidden": "Conv(32, 3), MaxPool(2), Conv(64, 3), MaxPool(2)", "epochs": 1},
    ),
    (
        "LeNet-5, padded",
        {
            "hidden": "Conv(6, 5, 2), MaxPool(2), Conv(16, 5), MaxPool(2), 120, Dropout(0.25), 84",
            "epochs": 2,
        },
    ),
]


def train_with_pytorch(settings, splits, directory, layout):
    """Repeat the page's run and evaluations in PyTorch. Return the test accuracy and seconds."""
    import torch

    torch.set_num_threads(1)
    nn = create_network(settings, splits.training)
    nn.save(directory / "start.npz")
    exec(nn.pytorch_script(directory / "start.npz"), namespace := {"__name__": "model"})
    model = namespace["model"][1:-1].to(memory_format=getattr(torch, layout))
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=settings["weight_decay"])
    training, training_sample, validation, test = (
        (torch.tensor(data.inputs).reshape(-1, 1, 28, 28) / 255, torch.tensor(data.targets))
        for data in (
            splits.training,
            data_loader.sample(splits.training, TRAINING_SAMPLE_SIZE),
            data_loader.sample(splits.validation, 2000),
            splits.test,
        )
    )

    def compute_accuracy(x, y):
        model.eval()
        with torch.no_grad():
            predictions = torch.cat([model(chunk) for chunk in x.split(128)]).argmax(1)
        model.train()
        return 100 * (predictions == y).float().mean().item()

    steps_per_epoch = ceil(settings["examples"] / settings["batch"])
    validation_interval, start = (
        get_validation_interval(steps_per_epoch, settings["epochs"]),
        time.perf_counter(),
    )
    for epoch in range(settings["epochs"]):
        for step, indices in enumerate(
            torch.randperm(settings["examples"]).split(settings["batch"])
        ):
            if step % validation_interval == 0:
                compute_accuracy(*training_sample)
                compute_accuracy(*validation)
            progress = (epoch + (step + 0.5) / steps_per_epoch) / settings["epochs"]
            factor = SCHEDULES[settings["schedule"]](progress)
            optimizer.param_groups[0]["lr"] = settings["eta"] * factor
            optimizer.zero_grad()
            cost = torch.nn.functional.cross_entropy(
                model(training[0][indices]), training[1][indices]
            )
            cost.backward()
            optimizer.step()
            cost.item()
    compute_accuracy(*training_sample)
    compute_accuracy(*validation)
    return compute_accuracy(*test), time.perf_counter() - start


def measure_browser_peers(bench, splits):
    directory = bench.temporary_directory / "convolution"
    build_peers(directory)
    data = [
        write_examples(directory, "train", splits.training, 10_000),
        write_examples(directory, "test", splits.test, 200),
    ]
    with serve_site(directory) as site:
        for peer in "ConvNetJS", "jax-js":
            with bench.browser.new_page() as page:
                page.goto(site.url)
                result = page.evaluate(
                    "job => runConvolution(job)", {"peer": peer, "data": data, "seconds": 15}
                )
            require_accuracy(peer, result["accuracy"], 40)
            yield result["rate"], peer


def measure_convolution(bench):
    splits = data_loader.load()
    for name, overrides in ARCHITECTURES:
        settings, digitlab_times, peer_times = parse_settings(PRESET | overrides), [], {}
        example_count, accuracies = settings["examples"] * settings["epochs"], []
        with bench.open_lab() as lab:
            lab.train(examples=10_001, epochs=1, hidden=8)  # loads the data
            apply_settings(lab, settings)
            for seed in range(1, bench.options.repeats + 1):
                lab.enter_settings(seed=seed)
                digitlab_times.append(lab.page.evaluate(TRAIN_SCRIPT))
                accuracies.append(lab.accuracy)
                for layout in ("channels_last", "contiguous_format") if find_spec("torch") else ():
                    accuracy, seconds = train_with_pytorch(
                        settings, splits, bench.temporary_directory, layout
                    )
                    require_accuracy("PyTorch", accuracy, lab.accuracy - 2)
                    peer_times.setdefault(layout, []).append(seconds)
        throughput = example_count / median(digitlab_times)
        if not overrides:
            yield create_row(
                "the preset, minimum accuracy", min(accuracies), "%", f"(of {accuracies})"
            )
            rate, peer = max(measure_browser_peers(bench, splits))
            yield create_row(
                f"the preset, against {peer}", round(throughput / rate), "×", f"({rate:,.0f}/s)"
            )
        if not peer_times:
            yield Row(name, f"{throughput:,.0f}/s; install torch in .venv to compare")
            continue
        pytorch_throughput = example_count / min(map(np.median, peer_times.values()))
        detail = f"(digitlab {throughput:,.0f}/s, PyTorch {pytorch_throughput:,.0f}/s)"
        yield create_row(
            f"{name}, against PyTorch", round(throughput / pytorch_throughput, 2), "×", detail
        )
