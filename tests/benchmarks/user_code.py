"""Throughput of tutorial code in the sandbox, with the SIMD kernels and with stock NumPy."""

import re
from pathlib import Path
from statistics import median

from harness import create_row

PROGRAMS_DIR = Path(__file__).parent.parent / "programs"
TIMING_SOURCE = """
import time
from contextlib import nullcontext
from digitlab import simd
data = list(training_data[:{count}])
for select_kernels in [simd.stock_loops, nullcontext] * 3:
    with select_kernels():
        start = time.perf_counter()
        net.train(data, 1)
        print("rate", len(data) / (time.perf_counter() - start))
"""
RUN_PROGRAM_SCRIPT = """() => measureTime(
    () => $("code-run").click(),
    () => $("code-output") && $("code").dataset.state === "idle",
)"""


def measure_user_code(bench):
    with bench.open_lab() as lab:
        lab.open_view("code")
        for name, file, example_count in (
            ("in batches of 100", "weights_and_biases.py", 10_000),
            ("one example at a time", "one_at_a_time.py", 2_000),
        ):
            lab.type_code(
                (PROGRAMS_DIR / file).read_text() + TIMING_SOURCE.format(count=example_count)
            )
            lab.page.evaluate(RUN_PROGRAM_SCRIPT)
            rates = [
                float(rate) for rate in re.findall(r"rate (\S+)", lab["code-output"].inner_text())
            ]
            stock_rate, simd_rate = median(rates[::2]), median(rates[1::2])
            detail = f"({simd_rate:,.0f}/s against {stock_rate:,.0f}/s)"
            yield create_row(f"float64 {name}", round(simd_rate / stock_rate, 1), "×", detail)
        lab.type_code("print(1)")
        yield create_row(
            "one-line program, maximum of 5",
            max(lab.page.evaluate(RUN_PROGRAM_SCRIPT) for _ in range(5)) / 1000,
            "s",
        )
