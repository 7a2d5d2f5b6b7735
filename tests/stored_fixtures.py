"""Access to the files in tests/stored, and the comparisons that unit and browser tests share."""

import json
from pathlib import Path

import numpy as np

from digitlab.data_loader import serialization

FORMAT_1 = Path(__file__).parent / "stored" / "format-1"
FORMAT_2 = Path(__file__).parent / "stored" / "format-2"

# Creates the database with the released schema and writes a JSON list of {record, file} to it.
WRITE_RECORDS_SCRIPT = """async (json) => {
    const request = indexedDB.open("digitlab:/class/7a/", 1);
    request.onupgradeneeded = () => {
        request.result.createObjectStore("records", { keyPath: "id" }).createIndex("kind", "kind");
        request.result.createObjectStore("files");
    };
    await new Promise((resolve) => { request.onsuccess = resolve; });
    const transaction = request.result.transaction(["records", "files"], "readwrite");
    const decodeArray = (_, value) =>
        value?.typed ? new window[value.typed](Uint8Array.fromBase64(value.base64).buffer) : value;
    for (const { record, file } of JSON.parse(json, decodeArray)) {
        transaction.objectStore("records").put(record);
        if (file) transaction.objectStore("files").put(file, record.id);
    }
    await new Promise((resolve) => { transaction.oncomplete = resolve; });
    request.result.close();
}"""


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def compute_weight_norms(network):
    """Return the Frobenius norm of each layer's weights and biases."""
    return [float(np.linalg.norm(weights)) for weights in network.w]


def summarize_dataset(path):
    """Return a stored data set's label names, metadata, and the contents of its three splits."""
    splits = serialization.load_splits(path)
    return {
        "names": list(splits.training.names),
        "metadata": splits.training.metadata,
        "splits": [
            {
                "shape": list(split.inputs.shape),
                "pixel_sum": float(split.inputs.sum(dtype=float)),
                "labels": split.targets.tolist(),
            }
            for split in splits
        ],
    }
