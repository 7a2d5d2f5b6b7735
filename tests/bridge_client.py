"""Calling `digitlab.app` as the page does, without a browser."""

from typing import get_args, get_origin, get_type_hints

import numpy as np
from typeguard import CollectionCheckStrategy, check_type

from digitlab.app.bridge import Bridge, find_endpoint
from digitlab.app.protocol import Job, Streaming
from digitlab.data_loader import serialization
from digitlab.nn import DigitlabError
from synthetic_handwriting import make_strokes

ALL_ITEMS = CollectionCheckStrategy.ALL_ITEMS


def make_stroke_subject(text):
    strokes = [np.ravel(stroke).tolist() for stroke in make_strokes(text, 20, 20)]
    return {"kind": "strokes", "strokes": strokes, "width": 400, "height": 280, "symbol_index": 0}


def check_reply_types(name, items, result):
    """Check what an endpoint sent against its annotation, from which the page's types come."""
    function = find_endpoint(name)
    item_type, result_type = None, get_type_hints(function)["return"]
    if get_origin(result_type) in (Job, Streaming):
        item_type, result_type, *_ = get_args(result_type)
    for value, expected_type in [(result, result_type), *((item, item_type) for item in items)]:
        check_type(value, expected_type, collection_check_strategy=ALL_ITEMS)


class BridgeClient:
    def __init__(self, subset, directory, has_all_mnist=True):
        self.bridge = Bridge({"bundled": 10_000, "hasAllMnist": has_all_mnist})
        serialization.save_splits(subset, directory / "subset.npz", compress=False)
        self("datasets.store.load_bundled_mnist", str(directory / "subset.npz"))

    def __call__(self, name, *values):
        """A call's result. What a job sent on its way is left in `items`."""
        self.items = []
        for reply in self.bridge.call(name, list(values), self.items.append):
            self.items += reply.get("items", [])
        if "error" in reply:
            raise DigitlabError(reply["error"]["code"], "{why}", why=reply["error"]["message"])
        check_reply_types(name, self.items, reply["value"])
        return reply["value"]

    def get_report(self):
        self("training.runs.evaluate_run")
        return self.items[-1]

    def finish_run(self):
        self("training.runs.train_run")
        return self.get_report()

    def use_file(self, key, path):
        self("datasets.file_import.import_files", [str(path)], None, "auto")
        self("datasets.store.accept_import", key)
