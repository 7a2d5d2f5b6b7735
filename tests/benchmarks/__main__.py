"""Runs the benchmarks and prints a table for each. docs/performance.md gives the method."""

import argparse
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from playwright.sync_api import sync_playwright

import convolution
import cross_browser
import custom_data
import file_import
import handwriting
import interaction
import latency
import native_api
import notebook_cells
import page_training
import peer_training
import startup
import user_code
from harness import BenchmarkContext
from page_objects import launch_browser
from site_server import serve_site
from sitebuild.tools import ROOT_DIR

SECTIONS = {
    "peers": peer_training.measure_peers,
    "convolution": convolution.measure_convolution,
    "user-code": user_code.measure_user_code,
    "notebook": notebook_cells.measure_notebook_cells,
    "responsiveness": page_training.measure_responsiveness,
    "presets": page_training.measure_presets,
    "startup": startup.measure_startup,
    "handwriting": handwriting.measure_recognition,
    "latency": latency.measure_latency,
    "photos": file_import.measure_photos,
    "replay": interaction.measure_replay,
    "comparison": interaction.measure_comparison,
    "course": interaction.measure_course,
    "imports": file_import.measure_imports,
    "custom-data": custom_data.measure_custom_data,
    "memory": page_training.measure_memory,
    "browsers": cross_browser.measure_browsers,
    "scikit-learn": native_api.compare_with_scikit_learn,
    "classic": native_api.measure_classic_accuracy,
    "api": native_api.measure_api_calls,
}


def get_existing_path(path):
    return path if path.exists() else None


def parse_arguments():
    parser = argparse.ArgumentParser(prog="build.py bench")
    parser.add_argument("sections", nargs="*", help=f"any of: {', '.join(SECTIONS)}")
    parser.add_argument("--list", action="help", help="list the sections and options")
    parser.add_argument("--workload", help="run only the `peers` rows whose label contains this")
    parser.add_argument(
        "--repeats", type=int, default=3, help="runs per trainer in `peers` and `convolution`"
    )
    parser.add_argument(
        "--handwriting",
        type=Path,
        default=get_existing_path(ROOT_DIR.parent / "shared" / "handwriting"),
        help="a directory of handwriting samples",
    )
    parser.add_argument(
        "--fashion",
        type=Path,
        default=get_existing_path(Path("/usr/share/datasets/fashion-mnist")),
        help="a directory with Fashion-MNIST's four IDX files",
    )
    options = parser.parse_args()
    if unknown_sections := set(options.sections) - SECTIONS.keys():
        parser.error(f"unknown sections: {', '.join(unknown_sections)}")
    return options


def get_processor_name():
    path = Path("/proc/cpuinfo")
    cpu_info = path.read_text() if path.exists() else ""
    values = re.findall(r"(?:model name|cpu family)\s*: (.*)", cpu_info)
    return f"{values[1]} (family {values[0]})" if len(values) > 1 else platform.processor()


def main():
    options = parse_arguments()
    print(f"Processor: {get_processor_name()}, {os.cpu_count()} cores")
    with (
        sync_playwright() as playwright,
        serve_site() as site,
        tempfile.TemporaryDirectory() as directory,
    ):
        bench = BenchmarkContext(launch_browser(playwright), site, Path(directory), options)
        for section in options.sections or SECTIONS:
            print(f"\n## {section}\n\n| measurement | result |\n| --- | --- |")
            for row in SECTIONS[section](bench):
                print(f"| {row.label} | {row.result} |", flush=True)


if __name__ == "__main__":
    main()
