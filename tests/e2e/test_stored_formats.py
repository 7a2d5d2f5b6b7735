"""Browser databases, backups and links from earlier releases open without loss."""

import csv
import gzip
import re

import pytest
from playwright.sync_api import expect

from browser_database import list_stored_runs
from digitlab import NN
from stored_fixtures import (
    FORMAT_1,
    FORMAT_2,
    WRITE_RECORDS_SCRIPT,
    compute_weight_norms,
    read_json,
    summarize_dataset,
)

EXPECTED = read_json(FORMAT_2 / "expected-browser.json")

# The released routes. The keys never change; each selector identifies the view that a key opens.
ROUTES = {
    "#view=photo": "[data-testid=photo-sample]",
    "#view=train": "[data-testid=diagram]",
    "#view=code": "[data-testid=program]",
    "#view=data": "[data-testid=saved-data]",
    "#view=learn": "h2:text-is('A digit is 784 numbers')",
    "#view=data&part=drawings": "[data-testid=label-as]",
    "#view=data&part=sets": "[data-testid=saved-data]",
    "#view=train&part=weights": "text=Each square is one first-layer unit",
    "#view=train&part=settings": "[data-testid=settings]",
    "#view=train&part=mistakes": "[data-testid=mistakes]",
    "#view=train&part=walk": "[data-testid=walk-step]",
    "#view=train&part=health": "text=Gradient size",
    "#view=train&part=check": "[data-testid=check-verdict]",
    "#view=train&part=compare": "[data-testid=compare-run]",
    "#view=train&part=runs": "[data-testid=backup-download]",
    "#view=learn&chapter=neuron": "h2:text-is('One neuron')",
    "#view=learn&chapter=pixels": "h2:text-is('A digit is 784 numbers')",
    "#view=learn&chapter=cost": "h2:text-is('How wrong? The cost')",
    "#view=learn&chapter=downhill": "h2:text-is('Downhill')",
    "#view=learn&chapter=hidden_layer": "h2:text-is('A hidden layer')",
    "#view=learn&chapter=backpropagation": "h2:text-is('Backpropagation')",
    "#view=learn&chapter=your_network": "h2:text-is('Your own network')",
    "#view=learn&chapter=making_it_learn": "h2:text-is('Making it learn')",
    "#view=learn&chapter=overfitting": "h2:text-is('Overfitting')",
    "#view=learn&chapter=convolution": "h2:text-is('Convolution')",
    "#view=learn&chapter=reading": "h2:text-is('Reading a page')",
    "#view=learn&chapter=downhill&embed=1": "h2:text-is('Downhill')",
    "#view=train&part=canvas&embed=1": "[data-testid=canvas]",
    "#view=train&part=mistakes&embed=1": "[data-testid=mistakes]",
    "#view=train&embed=1": "[data-testid=diagram]",
}


def open_with_database(visitor, fixture_directory, web_storage=None):
    """Open the page on the IndexedDB dump in `fixture_directory` and the given Web Storage."""
    lab = visitor.open_tab()
    lab.page.goto(visitor.site.url + "licences.txt")  # same origin, without the application
    visitor.expected_errors.append("404")  # the text file has no favicon
    dump = gzip.decompress((fixture_directory / "browser.json.gz").read_bytes()).decode()
    lab.page.evaluate(WRITE_RECORDS_SCRIPT, dump)
    for area, items in (web_storage or {}).items():
        lab.page.evaluate(
            "([area, items]) => { Object.assign(window[area], items) }", [area, items]
        )
    return lab.open(visitor.site.url)


def navigate_to(lab, url_hash):
    lab.page.evaluate("hash => { location.hash = hash }", url_hash)


def download_network(lab):
    return NN.load(lab.download_file("model-download"))


def download_rows(lab, test_id):
    with lab.download_file(test_id).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(line for line in file if not line.startswith("#")))


def download_program(lab):
    return lab.download_file("program-download").read_text(encoding="utf-8")


def assert_rows_match(actual_rows, expected_rows):
    """Compare CSV rows on the released columns, except for the export's own version."""
    for actual, expected in zip(actual_rows, expected_rows, strict=True):
        columns = expected.keys() - {"format_version"}
        assert {name: actual[name] for name in columns} == {
            name: expected[name] for name in columns
        }


def assert_controls_match(lab, expected_controls):
    for name, value in expected_controls.items():
        if isinstance(value, bool):
            expect(lab[f"setting-{name}"]).to_be_checked(checked=value)
        else:
            # A number that was stored as typed is shown with the language's decimal separator.
            expected = re.sub(r"^(\d+),(\d+)$", r"\1.\2", value)
            expect(lab[f"setting-{name}"]).to_have_value(expected)


def assert_workspace_and_models_restored(lab):
    lab.open_view("train", "settings")
    lab.wait_for_state("run", "paused")
    assert_controls_match(lab, EXPECTED["controls"])
    expect(lab["network"].locator("option:checked")).to_have_text(EXPECTED["network"])
    for name, expected in EXPECTED["models"].items():
        lab["network"].select_option(label=name)
        expect(lab["prediction"]).to_have_text(expected["prediction"])
        network = download_network(lab)
        assert list(network.names) == expected["names"]
        assert compute_weight_norms(network) == pytest.approx(expected["weight_norms"])
    lab["network"].select_option("pretrained")
    expect(lab["prediction"]).to_have_text("40")


def assert_comparison_restored(lab):
    lab.open_view("train", "compare")
    for accuracy in EXPECTED["comparison"]["accuracies"]:
        expect(lab["comparison"]).to_contain_text(accuracy)
    assert_rows_match(download_rows(lab, "compare-download"), EXPECTED["comparison"]["rows"])


def assert_runs_restored(lab):
    lab.open_view("train", "runs")
    expect(lab["saved-run"]).to_have_count(len(EXPECTED["runs"]))
    names = [field.input_value() for field in lab["saved-run"].get_by_role("textbox").all()]
    for name, expected in EXPECTED["runs"].items():
        lab.open_view("train", "runs")
        lab["saved-run"].nth(names.index(name)).get_by_test_id("open").click()
        expect(lab["run-name"]).to_contain_text(name)
        lab.wait_for_state("run", expected["state"])
        assert lab.examples == expected["examples"]
        assert_rows_match(download_rows(lab, "history-download"), expected["history"])
        weight_norms = compute_weight_norms(download_network(lab))
        assert weight_norms == pytest.approx(expected["weight_norms"])
        if expected["state"] == "done":
            expect(lab["test-accuracy"]).to_have_text(expected["test_accuracy"])

    expected = EXPECTED["resumed_run"]
    lab["resume"].click()  # the paused run was opened last
    lab.wait_for_state("run", "done")
    assert lab.examples == expected["examples"]
    expect(lab["test-accuracy"]).to_have_text(expected["test_accuracy"])
    weight_norms = compute_weight_norms(download_network(lab))
    assert weight_norms == pytest.approx(expected["weight_norms"], rel=1e-3)


def assert_datasets_and_drawings_restored(lab):
    lab.open_view("data", "sets")
    expect(lab["data-download"]).to_have_count(len(EXPECTED["datasets"]))
    for name, expected in EXPECTED["datasets"].items():
        with lab.page.expect_download() as download:
            lab["saved-data"].filter(has_text=name).get_by_test_id("data-download").click()
        assert summarize_dataset(download.value.path()) == expected
    lab.open_view("data", "drawings")
    expect(lab["personal-digit"]).to_have_count(len(EXPECTED["drawings"]))
    drawings = [
        {"label": row.pop("label"), "pixel_sum": sum(map(int, row.values()))}
        for row in download_rows(lab, "digits-download")
    ]
    assert drawings == EXPECTED["drawings"]


def assert_programs_restored(lab):
    lab.open_view("code")
    for name, expected_versions in EXPECTED["programs"].items():
        lab["program"].select_option(name)
        versions = [download_program(lab)]
        # Selecting a version moves it to index 0, so later options keep their indices.
        for _ in expected_versions[1:]:
            expect(lab["code-versions"].locator("option")).to_have_count(len(expected_versions))
            lab["code-versions"].select_option(index=len(versions))
            versions.append(download_program(lab))
        assert sorted(versions) == sorted(expected_versions)


def assert_course_progress_restored(lab):
    expected = EXPECTED["course"]
    navigate_to(lab, "#view=learn&chapter=hidden_layer")
    expect(lab["revealed-hint"]).to_have_count(expected["hint_count"])
    for experiment_index, guess_index in enumerate(expected["guess_indices"]):
        guesses = lab["experiment"].nth(experiment_index).get_by_role("radio")
        expect(guesses.nth(guess_index)).to_be_checked()
    expect(lab["lesson-units"]).to_have_value(expected["units"])
    expect(lab["lesson-result"]).to_have_attribute("data-holds", expected["holds"])
    percentages = re.findall(r"[\d.]+%", lab["lesson-result"].inner_text())
    assert list(dict.fromkeys(percentages)) == expected["percentages"]
    for chapter in "pixels", "neuron":
        link = lab["chapter"].and_(lab.page.locator(f"[href$='={chapter}']"))
        expect(link).to_have_attribute("data-done", "true")
    # The exercise's draft was overwritten after it passed, so this text is the stored answer.
    navigate_to(lab, "#view=learn&chapter=your_network")
    lab["join"].click()
    assert expected["passed_answer"] in download_program(lab)


def assert_all_records_restored(lab):
    assert_workspace_and_models_restored(lab)
    assert_comparison_restored(lab)
    assert_runs_restored(lab)
    expect(lab["invalid-record"]).to_have_count(0)
    assert_datasets_and_drawings_restored(lab)
    assert_programs_restored(lab)
    assert_course_progress_restored(lab)
    expect(lab.page.get_by_role("alert")).to_have_count(0)


def test_format_2_database_opens_without_loss(visitor):
    lab = open_with_database(visitor, FORMAT_2, read_json(FORMAT_2 / "web-storage.json"))
    expect(lab.page.locator("html")).to_have_attribute("lang", "vi")
    lab.page.get_by_role("button", name="English").click()
    lab.open_view("code")
    expect(lab["program"]).to_have_value(EXPECTED["open_program"])
    lab["program"].select_option("classic")
    expect(lab["editor"]).to_contain_text("xin chào")  # this tab's text, not another's newer one
    assert_all_records_restored(lab)


def test_format_2_backup_restores_without_loss(lab):
    lab.open_view("train", "runs")
    lab.upload_file("backup-input", "work.digitlab", (FORMAT_2 / "backup.digitlab").read_bytes())
    expect(lab.page.get_by_text("Restored")).to_be_visible()
    lab.wait_for_state("run", "paused")
    assert len(list_stored_runs(lab)) == len(EXPECTED["runs"])
    assert_all_records_restored(lab)


def test_released_links_open_their_settings_and_views(lab):
    for link in read_json(FORMAT_2 / "links.json"):
        navigate_to(lab, link["hash"])
        assert_controls_match(lab, link["controls"])
    lab["preset"].select_option("quick")
    lab["network"].select_option("pretrained")
    for url_hash, selector in ROUTES.items():
        navigate_to(lab, url_hash)
        expect(lab.page.locator(selector).first, url_hash).to_be_visible()
        is_embedded = "embed=1" in url_hash
        expect(lab.page.get_by_role("banner"), url_hash).to_be_visible(visible=not is_embedded)
    navigate_to(lab, "#view=train")
    expect(lab.page.get_by_role("banner")).to_be_visible()
    expect(lab.page.get_by_role("alert")).to_have_count(0)


def test_format_1_database_opens_and_transfers_through_a_backup(visitor):
    original = open_with_database(visitor, FORMAT_1)
    original.open_view("train", "runs")
    backup = original.download_file("backup-download").read_bytes()
    restored = visitor.open()
    restored.open_view("train", "runs")
    uploads = [(backup[:-9], "truncated"), (backup, "Restored 6"), (backup, "already")]
    for content, expected_message in uploads:
        restored.upload_file("backup-input", "work.digitlab", content)
        expect(restored.page.locator("#train-runs")).to_contain_text(expected_message)

    for lab in original, restored.reload():
        lab.page.bring_to_front()
        lab.open_view("train")
        lab.wait_for_state("run", "paused")
        expect(lab["prediction"]).to_have_text("00")
        expect(lab["setting-seed"]).to_have_value("9")
        lab["resume"].click()
        lab.wait_for_state("run", "done")
        assert download_network(lab).w[1].sum() == pytest.approx(-1.991655)
        lab["network"].select_option(label="friend.npz")
        lab.open_view("data", "drawings")
        expect(lab["personal-digit"]).to_have_count(1)
        lab.open_view("code")
        expect(lab["editor"]).to_contain_text("xin chào")
        lab["program"].select_option("cost")
        expect(lab["editor"]).to_contain_text("# my cost")
        lab.open_view("train", "runs")
        lab["open"].last.click()
        expect(lab["test-accuracy"]).to_have_text("59.65%")
