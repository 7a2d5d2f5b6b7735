"""Opening a model file."""

import io

import numpy as np
from playwright.sync_api import expect

from digitlab import NN


def get_alert(lab):
    return lab.page.get_by_role("alert")


def test_an_invalid_model_file_is_refused_with_its_cause(lab):
    np.savez(newer := io.BytesIO(), format_version=7)
    NN([5, 2]).save(not_for_images := io.BytesIO())
    for content, expected_text in [
        (newer.getvalue(), "version 7"),
        (b"text", "damaged"),
        (not_for_images.getvalue(), "square"),
    ]:
        lab.upload_file("model-input", "model.npz", content)
        expect(get_alert(lab)).to_contain_text(expected_text)
    expect(lab["network"].locator("option")).to_have_count(1)
    NN([4, 2]).save(valid := io.BytesIO())
    lab.upload_file("model-input", "model.npz", valid.getvalue())
    expect(get_alert(lab)).to_have_count(0)
