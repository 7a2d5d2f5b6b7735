"""Importing files in the worker."""

import pytest

from bridge_client import make_stroke_subject
from data_files import FORMATS
from digitlab import DigitlabError


def test_an_import_determines_the_layer_sizes_and_survives_a_failed_import(call, tmp_path):
    (tmp_path / "good.csv").write_bytes(FORMATS["csv"]["digits.csv"])
    (tmp_path / "bad.csv").write_bytes(FORMATS["csv"]["digits.csv"][:-9])
    summary = call("datasets.file_import.import_files", [str(tmp_path / "good.csv")], None, "auto")
    class_counts = [entry["counts"] for entry in summary["preview"]["classes"]]
    assert class_counts == [{"training": 10, "validation": 2, "test": 2}] * 3
    call("datasets.store.accept_import", "own")
    call(
        "training.runs.start_run",
        call("training.controls.get_settings_form", "own")["presets"]["quick"],
        "own",
    )
    with pytest.raises(DigitlabError, match="line 43"):
        call("datasets.file_import.import_files", [str(tmp_path / "bad.csv")], None, "auto")
    assert call.finish_run()["layers"] == [16, 128, 3]
    [symbol, *_] = call("recognition.reading.read_input", "mine", make_stroke_subject("7"))[
        "symbols"
    ]
    assert symbol["image"]["width"] == 4


def test_concurrent_imports_receive_their_own_decoded_images(call, tmp_path):
    (tmp_path / "a.zip").write_bytes(FORMATS["zip"]["images.zip"])
    paths = [str(tmp_path / "a.zip")]
    jobs = {
        side: call.bridge.call("datasets.file_import.import_files", [paths, None, "auto"])
        for side in (3, 5)
    }
    previous_requests = {side: [] for side in jobs}
    replies = {side: next(job) for side, job in jobs.items()}
    while unfinished := [side for side in jobs if "value" not in replies[side]]:
        for side in unfinished:
            rgba = {"rgba": bytes([255] * 4 * side * side), "height": side, "width": side}
            response = [rgba] * len(previous_requests[side])
            previous_requests[side] = replies[side].get("request", previous_requests[side])
            replies[side] = jobs[side].send(response if "request" in replies[side] else None)
    assert [reply["value"]["preview"]["side"] for reply in replies.values()] == [3, 5]
