"""Saved work survives reloads, concurrent tabs and storage failures."""

import json

import numpy as np
from playwright.sync_api import expect

from browser_database import list_stored_runs, update_first_run, wait_until_stored
from data_files import encode_csv
from digitlab import NN
from page_objects import LabPage
from stored_fixtures import WRITE_RECORDS_SCRIPT


def download_weights(lab):
    return NN.load(lab.download_file("model-download")).w


def test_run_resumes_to_the_same_weights_after_its_tab_closes(visitor):
    lab = visitor.open()
    lab.enter_settings(optimiser="adam", distort=True, batch=16, epochs=4)
    lab["start"].click()
    wait_until_stored(lab, "run", "data.steps > 0")
    lab.page.close()

    lab = visitor.open(lab.page.context)
    lab.wait_for_state("run", "paused")
    assert 0 < lab.examples < 40_000
    lab["resume"].click()
    lab.wait_for_state("run", "done")
    resumed_weights = download_weights(lab)
    lab.train()
    assert all(map(np.array_equal, resumed_weights, download_weights(lab), strict=True))


def test_settings_drawings_code_and_digits_survive_a_reload(lab):
    lab.enter_settings(hidden="20, 20", eta="0,07")
    lab.draw_text("8")
    lab.open_view("data", "drawings")
    lab["label-as"].get_by_role("button", name="8").click()
    expect(lab["personal-digit"]).to_have_count(1)
    lab.draw_text("61")
    lab.open_view("code")
    lab.run_code("print('xin chào')")
    expect(lab["code-output"]).to_have_text("xin chào")
    lab.reload().open_view("train")
    expect(lab["prediction"]).to_have_text("61")
    expect(lab["setting-eta"]).to_have_value("0.07")
    lab.open_view("code")
    expect(lab["editor"]).to_contain_text("xin chào")
    lab.open_view("data", "drawings")
    expect(lab["personal-digit"]).to_have_count(1)


def test_settings_changed_while_a_saved_run_loads_are_saved(visitor):
    lab, stalled_routes = visitor.open(), []
    lab.train(examples=10_001, epochs=1)
    wait_until_stored(lab, "run", "data.state === 'done'")
    lab.page.context.route("**/mnist-*", lambda route: stalled_routes.append(route))
    lab.reload().enter_settings(seed=77)
    wait_until_stored(lab, "workspace", "String(data.settings?.seed) === '77'")
    lab.page.close()
    lab.page.context.unroute_all(behavior="ignoreErrors")

    lab = visitor.open(lab.page.context)
    assert stalled_routes
    expect(lab["setting-seed"]).to_have_value("77")
    expect(lab["network"]).to_have_value("mine")


def test_two_tabs_do_not_overwrite_each_other(visitor):
    first = visitor.open()
    first["step"].click()
    wait_until_stored(first, "run", "data.steps === 1")
    second = visitor.open(first.page.context)
    second.wait_for_state("run", "paused")
    for lab, step_count, text in (first, 3, "4"), (second, 1, "9"):
        lab.page.bring_to_front()
        lab.draw_text(text)
        lab.enter_settings(seed=text)
        for step in range(1, step_count + 1):
            lab["step"].click()
            lab.wait_for_examples(32 * step)
        wait_until_stored(lab, "run", f"data.steps === {step_count + 1}")
    assert sorted(run["steps"] for run in list_stored_runs(first)) == [2, 4]
    for lab, examples, text in (first, 128, "4"), (second, 64, "9"):
        lab.page.bring_to_front()
        lab.reload().wait_for_state("run", "paused")
        assert lab.examples == examples
        lab["network"].select_option("pretrained")
        expect(lab["prediction"]).to_have_text(text)
        expect(lab["setting-seed"]).to_have_value(text)


def test_write_that_exceeds_the_quota_is_retried(visitor, site):
    lab = visitor.open_tab()
    devtools = lab.page.context.new_cdp_session(lab.page)
    origin = site.url.split("/class")[0]
    devtools.send("Storage.overrideQuotaForOrigin", {"origin": origin, "quotaSize": 100_000})
    lab.open(site.url).train(epochs=1)
    expect(lab.page.get_by_role("alert")).to_contain_text("storage is full")
    assert list_stored_runs(lab) == []  # the record is not written without its file
    assert download_weights(lab)[0].shape == (128, 785)
    lab.train(seed=2)
    devtools.send("Storage.overrideQuotaForOrigin", {"origin": origin})
    expect(lab.page.get_by_role("alert")).to_have_count(0)
    assert [run["steps"] for run in list_stored_runs(lab.reload())] == [313, 313]


def test_tabs_retain_their_own_drafts_and_share_solutions(visitor):
    first = visitor.open()

    def edit_drafts(lab, text, chapter):
        lab.page.bring_to_front()
        lab.open_view("train")
        lab["clear"].click()
        lab.draw_text(text)
        lab.enter_settings(seed=text)
        lab.open_view("code")
        lab.type_code(f"# classic {text}")
        lab.page.goto(f"{visitor.site.url}#view=learn&chapter={chapter}")
        lab.type_code(f"# {lab['exercise'].get_attribute('data-name')} {text}")

    edit_drafts(first, "4", "cost")
    with first.page.context.expect_page() as new_page:  # a duplicate, with a copy of sessionStorage
        first.page.evaluate("open('#v=1&epochs=7') && null")
    second = LabPage(new_page.value).wait_until_ready()
    edit_drafts(second, "9", "downhill")
    for lab, text in (first, "4"), (second, "9"):
        lab.page.bring_to_front()
        lab.reload().open_view("train")
        expect(lab["prediction"]).to_have_text(text)
        expect(lab["setting-seed"]).to_have_value(text)
        lab.open_view("code")
        for program, author in {"cost": "4", "update": "9", "classic": text}.items():
            lab["program"].select_option(program)
            expect(lab["editor"]).to_contain_text(f"# {program} {author}")
    for text in "49":
        second["code-versions"].select_option("1")
        expect(second["editor"]).to_contain_text(f"# classic {text}")


def test_records_deleted_by_another_tab_are_resaved_or_reported(visitor):
    first = visitor.open()
    first.upload_file("data-input", "own.csv", encode_csv())
    first["data-accept"].click()
    second = visitor.open(first.page.context)
    second.open_view("data", "sets")
    second["delete"].click()
    expect(second["saved-data"]).to_have_count(1)
    first.page.bring_to_front()
    first.train()
    expect(second["saved-data"]).to_have_count(2)
    first.reload().wait_for_state("run", "done")
    expect(first["run-settings"]).to_contain_text("own.csv")

    second.open_view("train", "runs")
    second["saved-run"].get_by_test_id("delete").click()
    expect(second["saved-run"]).to_have_count(0)
    expect(first.reload().page.get_by_role("alert")).to_contain_text("was deleted")
    first.reload().wait_for_state("run", "idle")
    expect(first.page.get_by_role("alert")).to_have_count(0)


def test_a_closed_connection_is_reopened_and_an_upgrade_is_not_blocked(visitor, site):
    lab = visitor.open_tab()
    lab.page.add_init_script("""
        const { transaction } = IDBDatabase.prototype;
        IDBDatabase.prototype.transaction = function (...parameters) {
            window.lastConnection = this;
            return transaction.apply(this, parameters);
        };
        StorageManager.prototype.persist = async () => { window.isPersistenceRequested = true; };""")
    lab.open(site.url).enter_settings(seed=5)
    assert not lab.page.evaluate("lastConnection.close(), window.isPersistenceRequested")
    lab["step"].click()
    wait_until_stored(lab, "run", "data.steps === 1")
    assert lab.page.evaluate("isPersistenceRequested")
    lab.page.evaluate("""new Promise((resolve) => {
        indexedDB.open("digitlab:/class/7a/", 2).onsuccess = () => resolve();
    })""")
    lab["step"].click()
    expect(lab.page.get_by_role("alert")).to_contain_text("from a newer digitlab")


def test_damaged_records_do_not_affect_valid_ones(lab):
    lab.train(epochs=1)
    kinds = ["run", "workspace", "drawing", "code", "data", "digit"]
    record = {"format": 1, "name": "Broken", "updated": 9e12, "revision": 1}
    damaged_entries = [
        {"record": record | {"id": f"{kind} {index}", "kind": kind, "data": data}}
        for kind in kinds
        for index, data in enumerate([None, {"settings": 5, "strokes": [None], "preview": {}}])
    ]
    lab.page.evaluate(WRITE_RECORDS_SCRIPT, json.dumps(damaged_entries))
    lab.reload().wait_for_state("run", "done")
    for route in ("data", "sets"), ("data", "drawings"), ("code",), ("train", "runs"):
        lab.open_view(*route)
    expect(lab["saved-run"]).to_have_count(1)
    lab["invalid-record"].get_by_test_id("delete").first.dblclick()
    expect(lab["invalid-record"]).to_have_count(11)
    assert lab.train(seed=2) > 85


def test_training_works_when_storage_is_unavailable(visitor, site):
    lab = visitor.open_tab()
    lab.page.add_init_script(
        """for (const name of ["indexedDB", "localStorage", "sessionStorage"])
            Object.defineProperty(window, name, { get() { throw new DOMException("denied"); } });"""
    )
    lab.open(site.url).train(epochs=1)
    expect(lab.page.get_by_role("alert")).to_contain_text("does not let digitlab save")
    assert download_weights(lab)[0].shape == (128, 785)


def test_run_from_a_newer_release_is_rejected_and_unchanged(lab, visitor, site):
    lab["step"].click()
    wait_until_stored(lab, "run", "data.steps === 1")
    lab.page.goto(site.url + "licences.txt")  # same origin, and no further writes
    visitor.expected_errors.append("404")  # the text file has no favicon
    update_first_run(lab, format=2, name="Future")
    lab.open(site.url)
    expect(lab.page.get_by_role("alert")).to_contain_text("“Future” has format version 2")
    lab.train(epochs=1)
    assert {"format": 2, "name": "Future", "steps": 1} in list_stored_runs(lab)
