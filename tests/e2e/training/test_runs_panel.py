"""The list of saved runs."""

from playwright.sync_api import expect


def test_runs_can_be_renamed_compared_continued_and_deleted(lab):
    name = '<img src=x onerror="alert(1)">'
    lab.train(epochs=1)
    lab.train(hidden=16)
    lab.open_view("train", "runs")
    expect(lab["saved-run"]).to_have_count(2)
    lab["saved-run"].last.get_by_role("textbox").fill(name)
    for checkbox in lab["compare"].all():
        checkbox.check()
    expect(lab.page.locator("#train-runs .u-legend")).to_contain_text(name)
    assert lab.page.locator("img").count() == 0
    lab.assert_accessible()
    lab["continue"].last.click()
    expect(lab["run"]).to_have_attribute("data-examples", "20000")
    lab.wait_for_state("run", "done")
    lab.open_view("train", "runs")
    lab["delete"].last.click()
    expect(lab["saved-run"]).to_have_count(1)
    expect(lab["saved-run"].get_by_role("textbox")).to_have_value(name)


def test_runs_have_distinct_names_and_summaries(lab):
    changes = [{}, {"seed": 2}, {"init": "xavier"}, {"output": "sigmoid"}, {"eta": 0.20001}]
    changes += [{"schedule": "warmup_decay"}, {"weight_decay": 0.001}, {"distort": True}]
    lab.enter_settings(examples=32, epochs=1)
    summaries = set()
    for run_number, change in enumerate(changes, start=1):
        lab.train(**change)
        expect(lab["run-name"]).to_have_text(f"Custom {run_number}")
        summaries.add(lab["run-settings"].inner_text())
    assert len(summaries) == len(changes)

    lab.open_view("train", "runs")
    renames = [("Lớp 2025", "Lớp 2025"), (" Lớp  2025", "Lớp 2025 (2)"), (" ", "Custom 6")]
    for index, (typed_name, expected_name) in enumerate(renames):
        field = lab["saved-run"].get_by_role("textbox").nth(index)
        field.fill(typed_name)
        field.press("Enter")
        expect(field).to_have_value(expected_name)
    lab.train(seed=3)
    expect(lab["run-name"]).to_have_text("Custom 9")
