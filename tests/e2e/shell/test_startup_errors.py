"""Failed downloads, worker crashes and unsupported browsers show an error and can be retried."""

import pytest
from playwright.sync_api import expect

from browser_database import wait_until_stored
from sitebuild.tools import DIST_DIR

FAULTS = {
    "missing": lambda content: None,
    "truncated": lambda content: content[: len(content) // 2],
    "corrupted": lambda content: content[:2000] + bytes(len(content) - 4000) + content[-2000:],
}


def get_alert(lab):
    return lab.page.get_by_role("alert")


@pytest.mark.parametrize(
    ("file_prefix", "fault", "expected_message"),
    [
        ("interpreter-", "missing", "could not be downloaded"),
        ("interpreter-", "corrupted", "damaged"),
        ("stdlib-", "corrupted", "damaged"),
        ("digitlab-", "truncated", "damaged"),
        ("pyodide.asm-", "missing", "could not be downloaded"),
        ("worker-", "missing", "could not be downloaded"),
        ("worker-", "truncated", "Reload"),
        ("main-", "missing", "missing or damaged"),
    ],
)
def test_failed_startup_download_is_reported(visitor, site, file_prefix, fault, expected_message):
    visitor.expected_errors.append(
        ""
    )  # browsers and Python log these failures with many different messages
    site.faults[file_prefix] = FAULTS[fault]
    lab = visitor.open_tab()
    lab.page.goto(site.url)
    lab.wait_for_state("app", "error", timeout=20)
    expect(get_alert(lab)).to_contain_text(expected_message)
    if fault == "truncated":  # recovery is the same for every fault
        site.faults.clear()
        lab.page.get_by_role("button", name="Reload").click()
        lab.wait_until_ready()


@pytest.mark.parametrize(
    ("file_prefix", "fault", "expected_message"),
    [
        ("subset-", "corrupted", "The MNIST sample arrived damaged"),
        ("mnist-", "missing", "This needs all of MNIST"),
    ],
)
def test_failed_data_download_can_be_retried(visitor, site, file_prefix, fault, expected_message):
    visitor.expected_errors.append("404")
    site.faults[file_prefix] = FAULTS[fault]
    lab = visitor.open()
    lab.enter_settings(examples=10_001, epochs=1)
    lab["start"].click()
    expect(get_alert(lab)).to_contain_text(expected_message)
    site.faults.clear()
    assert lab.train() > 85


@pytest.mark.parametrize(
    "fault",
    [
        FAULTS["corrupted"],
        lambda content: content.replace(b"\xfd\xe6\x01", b"\xfd\xe4\x01"),  # multiply becomes add
    ],
    ids=["does not compile", "computes wrong results"],
)
def test_invalid_kernels_fall_back_to_stock_numpy_with_a_warning(visitor, site, fault):
    site.faults["kernels-"] = fault
    lab = visitor.open()
    expect(lab["simd-warning"]).to_be_visible()
    expect(lab["simd-warning"]).to_contain_text("Stock NumPy")
    assert lab.train(epochs=1, hidden=16) > 80


@pytest.mark.parametrize(
    ("crash_script", "expected_message"),
    [
        ("setTimeout(() => { throw new Error('boom') })", "crashed"),
        ("setTimeout(close)", "stopped answering"),
    ],
)
def test_worker_crash_is_reported_and_a_reload_restores_the_run(
    visitor, crash_script, expected_message
):
    visitor.expected_errors.append("boom")
    lab = visitor.open()
    lab["step"].click()
    wait_until_stored(lab, "run", "data.steps === 1")
    lab.page.workers[0].evaluate(crash_script)
    lab.wait_for_state("app", "error", timeout=30)
    expect(get_alert(lab)).to_contain_text(expected_message)
    lab.page.get_by_role("button", name="Reload").click()
    lab.wait_for_state("run", "paused")
    assert lab.examples == 32


def test_unsupported_browser_shows_a_startup_error(visitor, site):
    lab = visitor.open_tab(locale="vi")
    lab.page.add_init_script("delete window.WebAssembly")
    lab.page.goto(site.url)
    lab.wait_for_state("app", "error")
    expect(get_alert(lab)).to_contain_text("quá cũ")


def test_file_url_shows_a_startup_error(visitor):
    visitor.expected_errors += [".css' from origin 'null'", "ERR_FAILED"]  # axe fetching the styles
    lab = visitor.open_tab()
    lab.page.goto((DIST_DIR / "index.html").as_uri())
    lab.wait_for_state("app", "error")
    expect(get_alert(lab)).to_contain_text("python build.py serve")
