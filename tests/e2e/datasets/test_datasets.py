"""The Data view: importing files, switching data sets, and training on drawings."""

import numpy as np
from playwright.sync_api import expect

from data_files import FORMATS, IMAGE_FILES, ROWS, encode_csv, encode_png, encode_zip


def upload_files(lab, files):
    uploads = [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
    lab["data-input"].set_input_files(uploads)


def test_every_format_is_previewed_and_errors_are_recoverable(lab, tmp_path):
    sizes = "4 × 4 pixels, 3 labels; 30 training, 6 validation and 6 test examples."
    for files in FORMATS.values():
        upload_files(lab, files)
        expect(lab["data-preview"]).to_contain_text(next(iter(files)))
        expect(lab["data-preview"]).to_contain_text(sizes)
        lab.page.get_by_role("button", name="Cancel").click()
    for name, content in IMAGE_FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    lab["directory-input"].set_input_files(tmp_path / "set")
    expect(lab["data-preview"]).to_contain_text(sizes)

    sides = [20, 20, 300]  # consecutive equal sizes, and one that the page downscales
    files = {
        f"{n % 2}/{n}.png": encode_png(np.eye(sides[n % 3], dtype=np.uint8)) for n in range(154)
    }
    upload_files(lab, {"broken.zip": encode_zip(files | {"0/100.png": b"text"})})
    expect(lab.page.get_by_role("alert")).to_contain_text("0/100.png is not an image")
    upload_files(lab, {"whole.zip": encode_zip(files)})
    expect(lab["data-preview"]).to_contain_text("28 × 28 pixels, 2 labels; 110 training")

    upload_files(
        lab, {"either.csv": encode_csv([[*row[:-1], str(n % 2)] for n, row in enumerate(ROWS)])}
    )
    lab["label-last"].click()
    expect(lab["data-preview"]).to_contain_text("2 labels")


def test_training_and_prediction_use_the_imported_size_and_labels(lab, subset):
    names = {0: "<i>ring</i>", 1: "que"}
    examples = subset.training[np.flatnonzero(subset.training.targets < 2)[:400]]
    small = 255 - examples.inputs.reshape(-1, 14, 2, 14, 2).mean(axis=(2, 4)).reshape(
        -1, 196
    ).astype(int)
    rows = [
        [*map(str, pixels), names[label]]
        for pixels, label in zip(small, examples.targets, strict=True)
    ]
    upload_files(lab, {"shapes.csv": encode_csv(rows, ";")})
    lab["data-accept"].click()
    expect(lab["settings"]).to_contain_text("196–128–2")
    assert lab.train(eta=0.05, distort=True) > 90
    lab.draw_text("0")
    expect(lab["prediction"]).to_have_text("<i>ring</i>")

    upload_files(lab, {"broken.csv": encode_csv()[:-20]})
    expect(lab.page.get_by_role("alert")).to_contain_text("broken.csv, line 42")
    lab.reload().wait_for_state("run", "done")
    lab.open_view("train")
    expect(lab["prediction"]).to_have_text("<i>ring</i>")
    lab.open_view("train", "mistakes")
    expect(lab.page.locator(".confusion thead")).to_contain_text("<i>ring</i>")


def test_switching_data_sets_preserves_settings_and_saved_runs(visitor):
    lab = visitor.open()
    lab.enter_settings(hidden=11, epochs=2)
    upload_files(lab, {"a.csv": encode_csv()})
    lab["data-accept"].click()
    expect(lab["settings"]).to_contain_text("16–11–3")
    other = visitor.open(lab.page.context)
    other.open_view("data", "sets")
    expect(other["saved-data"].filter(has_text="a.csv")).to_have_count(1)
    lab.page.bring_to_front()
    lab.train()
    upload_files(lab, {"b.csv": encode_csv(ROWS[:30])})
    lab["data-accept"].click()
    lab["reset"].click()
    lab.wait_for_state("run", "idle")
    lab.reload().open_view("train", "runs")
    lab["open"].click()
    lab.wait_for_state("run", "done")
    lab.enter_settings(epochs=3)
    expect(lab["settings"]).to_contain_text("3 × 30 examples (a.csv)")

    other.page.bring_to_front()
    expect(other["saved-data"].filter(has_text="a.csv")).to_contain_text("runs that use it: 1")
    expect(other["saved-data"].get_by_test_id("delete")).to_have_count(1)


def test_scans_are_preprocessed_and_a_failed_import_keeps_their_preview(lab, subset):
    scans = {
        f"{label}/{n}.jfif": encode_png(
            np.pad(
                255 - x.reshape(28, 28).repeat(2, 0).repeat(2, 1),
                ((n % 30, 9), (9, n % 40)),
                constant_values=255,
            )
        )
        for n, (x, label) in enumerate(
            zip(subset.test.inputs[:200], subset.test.targets, strict=False)
        )
    }
    upload_files(lab, {"scans.zip": encode_zip(scans | {"notes.txt": b"7A"})})
    expect(lab["prepare"]).to_have_value("ink")
    expect(lab["data-note"]).to_contain_text("notes.txt")
    lab["prepare"].select_option("keep")
    expect(lab["data-preview"]).to_contain_text("only rescaled")
    lab["prepare"].select_option("ink")
    expect(lab["data-preview"]).to_contain_text("separated from its background")
    low = {f"{n % 2}/{n}.png": encode_png(np.eye(9, dtype=np.uint16) * 200) for n in range(8)}
    upload_files(lab, {"deep.zip": encode_zip(low)})
    expect(lab.page.get_by_role("alert")).to_contain_text("16-bit PNG")
    lab["data-accept"].click()
    expect(lab["settings"]).to_contain_text("scans.zip")
    assert lab.train() > 80
    lab.draw_text("3")
    expect(lab["prediction"]).to_have_text("3")


def test_drawings_can_be_corrected_deleted_and_used_for_fine_tuning(lab):
    lab.open_view("data", "drawings")
    lab.draw_text("7")
    lab["correction"].locator("summary").click()
    for label in "12":
        lab["correct-to"].get_by_role("button", name=label).dblclick()
        expect(lab["personal-digit"]).to_have_text([f"{label} ×"])
    lab["clear"].click()
    lab.draw_text("43")
    for count, label in enumerate("43", start=2):
        lab["label-as"].get_by_role("button", name=label).click()
        expect(lab["personal-digit"]).to_have_count(count)
    expect(lab["prediction"]).to_have_text("")
    lab["personal-digit"].first.get_by_role("button").dblclick()
    expect(lab["personal-digit"]).to_have_text(["3 ×", "4 ×"])
    lab["undo-delete"].click()
    lab["fine-tune"].click()
    expect(lab["tuning-result"].get_by_role("row").nth(1)).to_contain_text("2/33/3")
    lab.draw_text("7")
    expect(lab["prediction"]).to_have_text("2")


def test_a_new_network_learns_custom_labels(lab):
    lab.open_view("data", "drawings")
    for count, (digit, label) in enumerate([("0", "vòng"), ("1", "<b>que")], start=1):
        lab.draw_text(digit)
        expect(lab["prediction"]).to_have_text(digit)
        lab["new-label"].fill(label)
        lab["new-label"].press("Enter")
        expect(lab["personal-digit"]).to_have_count(count)
    lab["train-drawings"].dblclick()
    lab.wait_for_state("run", "done")
    expect(lab["run"]).to_contain_text("no examples were held out")
    lab.draw_text("1")
    expect(lab["prediction"]).to_have_text("<b>que")
    lab.reload().wait_for_state("run", "done")
    lab["correction"].locator("summary").click()
    expect(lab["correct-to"].get_by_role("button")).to_have_text(["<b>que", "vòng"])
