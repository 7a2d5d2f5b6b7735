"""Wall-clock training time of the page, jax-js and TensorFlow.js, in interleaved runs."""

import shutil
from math import ceil
from pathlib import Path
from statistics import median

from digitlab import data_loader
from digitlab.app.training.run import get_validation_interval
from digitlab.app.training.settings import PRESETS, create_network, parse_settings
from harness import TRAIN_SCRIPT, Row, create_row
from site_server import serve_site
from sitebuild.tools import SITEBUILD_DIR, install_node_packages, read_node_output

BENCHMARKS_DIR = Path(__file__).parent
PEERS = ("jax-js", "tfjs ops", "tfjs fit", "jax-js, threads", "tfjs ops, threads")
TRIAL_SECONDS = 2
MIN_RELATIVE_RATE = 0.8  # a peer this close to the fastest trial runs the full job
ISOLATION_HEADERS = {  # without these headers a page has no threads
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
}
CLASSIC = PRESETS["classic"]
RELU_SOFTMAX = CLASSIC | {"activation": "relu", "output": "softmax"}
# Label, settings and data set. Epoch counts keep a peer's run under one minute.
WORKLOADS = [
    ("the classic recipe", CLASSIC, "mnist"),
    (
        "784-256-128-10, ReLU, Adam",
        RELU_SOFTMAX | {"hidden": [256, 128], "optimiser": "adam", "eta": 0.001, "epochs": 3},
        "mnist",
    ),
    ("batches of 10", CLASSIC | {"batch": 10, "eta": 0.5, "epochs": 2}, "mnist"),
    (
        "batches of 1",
        CLASSIC | {"batch": 1, "eta": 0.1, "epochs": 1, "examples": 20_000},
        "mnist",
    ),
    ("tanh", CLASSIC | {"activation": "tanh", "eta": 0.2, "epochs": 6}, "mnist"),
    ("784-37-10", CLASSIC | {"hidden": [37], "epochs": 12}, "mnist"),
    (
        "784-1024-512-10, ReLU",
        RELU_SOFTMAX | {"hidden": [1024, 512], "eta": 0.1, "epochs": 1},
        "mnist",
    ),
    ("Fashion-MNIST", CLASSIC | {"eta": 0.5, "epochs": 6}, "fashion"),
    ("the accurate preset", PRESETS["accurate"], "mnist"),
]


def build_peers(directory):
    directory.mkdir(exist_ok=True)
    install_node_packages(BENCHMARKS_DIR)
    read_node_output(
        SITEBUILD_DIR / "bundle.ts",
        BENCHMARKS_DIR / "peers" / "main.js",
        directory,
    )
    for binary in (BENCHMARKS_DIR / "node_modules/@tensorflow/tfjs-backend-wasm/dist").glob(
        "*.wasm"
    ):
        shutil.copy(binary, directory)
    script = next(directory.glob("main-*.js")).name
    (directory / "index.html").write_text(f'<script type="module" src="{script}"></script>')


def write_examples(directory, name, data, size):
    subset = data_loader.sample(data, size)
    subset.inputs.tofile(directory / f"{name}-x.bin")
    subset.targets.astype("u1").tofile(directory / f"{name}-y.bin")
    return name


def require_accuracy(peer, accuracy, minimum):
    if not accuracy >= minimum:
        raise SystemExit(f"{peer} reached {accuracy:.2f}% accuracy; expected {minimum:.2f}%.")


def create_peer_job(directory, settings, name, splits):
    """Return a peer's job, with the page's examples, initial weights and validation interval."""
    sizes = settings["examples"], 2000, len(splits.test)
    data = [
        write_examples(directory, f"{name}-{split_name}-{size}", dataset, size)
        for split_name, dataset, size in zip(splits._fields, splits, sizes, strict=True)
    ]
    weights = []
    for w in create_network(settings, splits.training).w:
        for values in w[:, 1:].T, w[:, 0]:
            weights.append({"file": f"w{len(weights)}.bin", "shape": values.shape})
            values.tofile(directory / weights[-1]["file"])
    validation_interval = get_validation_interval(
        ceil(settings["examples"] / settings["batch"]), settings["epochs"]
    )
    return {
        "recipe": dict(settings),
        "data": data,
        "weights": weights,
        "validationInterval": validation_interval,
    }


def apply_settings(lab, settings):
    values = dict(settings) | {"hidden": ",".join(map(str, settings["hidden"]))}
    lab.enter_settings(**values)


def compare_trainers(bench, default_site, isolated_site, job, lab, repeat_count):
    """Time each peer briefly, then interleave full runs of the fastest ones with the page's."""

    def run_peer(peer, seconds):
        with bench.browser.new_page() as page:
            name, _, threads = peer.partition(", ")
            page.goto((isolated_site if threads else default_site).url)
            return page.evaluate("job => runPeer(job)", job | {"peer": name, "seconds": seconds})

    trials = {peer: run_peer(peer, TRIAL_SECONDS) for peer in PEERS}
    rates = {peer: trial["examples"] / trial["seconds"] for peer, trial in trials.items()}
    candidates = [peer for peer in PEERS if rates[peer] > MIN_RELATIVE_RATE * max(rates.values())]
    digitlab_times, peer_runs = [], {peer: [] for peer in candidates}
    for _ in range(repeat_count):
        digitlab_times.append(lab.page.evaluate(TRAIN_SCRIPT))
        for peer in candidates:
            peer_runs[peer].append(run_peer(peer, 1e9))
            require_accuracy(peer, peer_runs[peer][-1]["accuracy"], lab.accuracy - 5)
    seconds = {peer: median(run["seconds"] for run in runs) for peer, runs in peer_runs.items()}
    fastest = min(seconds, key=seconds.get)
    return (
        median(digitlab_times),
        fastest,
        seconds[fastest],
        peer_runs[fastest][-1]["accuracy"],
        rates,
    )


def measure_peers(bench):
    directory, fashion = bench.temporary_directory / "peers", bench.options.fashion
    build_peers(directory)
    with serve_site(directory) as default_site, serve_site(directory) as isolated_site:
        isolated_site.headers = ISOLATION_HEADERS
        for name, overrides, dataset_name in WORKLOADS:
            if bench.options.workload and bench.options.workload not in name:
                continue
            if dataset_name == "fashion" and not fashion:
                yield Row(name, "skipped: requires --fashion")
                continue
            settings = parse_settings(overrides)
            files = sorted(fashion.glob("*ubyte*")) if dataset_name == "fashion" else []
            job = create_peer_job(
                directory,
                settings,
                dataset_name,
                data_loader.read(*files) if files else data_loader.load(),
            )
            with bench.open_lab() as lab:
                if files:
                    lab["data-input"].set_input_files(files)
                    lab["data-accept"].click()
                    lab.page.wait_for_selector(".train-main:visible")
                lab.train(examples=10_001, epochs=1, hidden=8)  # preloads the data
                apply_settings(lab, settings)
                page_seconds, peer, peer_seconds, accuracy, rates = compare_trainers(
                    bench, default_site, isolated_site, job, lab, bench.options.repeats
                )
                example_count = settings["examples"] * settings["epochs"]
                trial_summary = "; ".join(f"{other} {rate:,.0f}" for other, rate in rates.items())
                detail = (
                    f"(digitlab {example_count / page_seconds:,.0f}/s in {page_seconds:.1f} s, "
                    f"{lab.accuracy}%; {peer} {example_count / peer_seconds:,.0f}/s, "
                    f"{accuracy:.2f}%; trial rates: {trial_summary})"
                )
                yield create_row(name, peer_seconds / page_seconds, "×", detail)
