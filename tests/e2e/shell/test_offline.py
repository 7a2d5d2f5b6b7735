"""Offline use, redeployment, plain HTTP and sandboxed frames."""

import shutil
from collections import Counter

import pytest
from playwright.sync_api import expect

from data_files import encode_png
from sitebuild.site import build_site
from sitebuild.tools import DIST_DIR
from synthetic_handwriting import make_photo

NETWORK_ERRORS = ["ERR_FAILED", "ERR_CONNECTION_REFUSED", "Failed to fetch", "fetching the script"]
CHECK_FOR_UPDATE_SCRIPT = """async () => {
    const { installing } = await (await navigator.serviceWorker.ready).update();
    if (installing?.state !== "installing") return;
    await new Promise((resolve) => installing.addEventListener("statechange", resolve));
}"""


@pytest.fixture(autouse=True)
def allow_service_workers(visitor):
    visitor.service_workers = "allow"


def test_site_works_offline_after_one_visit(visitor, site):
    lab = visitor.open()
    expect(lab["offline"]).to_have_attribute("data-ready", "true")
    installability = lab.page.context.new_cdp_session(lab.page).send("Page.getInstallabilityErrors")
    assert {error["errorId"] for error in installability["installabilityErrors"]} <= {
        "in-incognito"
    }
    expect(lab["offline"]).to_contain_text("with 10,000 training examples")
    assert max(Counter(site.sent).values()) == 1, Counter(site.sent).most_common(3)
    site.close()
    visitor.expected_errors += NETWORK_ERRORS
    lab.reload().draw_text("7")
    expect(lab["prediction"]).to_have_text("7")
    assert lab.train(epochs=1) > 85
    lab.open_view("code")
    lab.run_code("import fractions; print(fractions.Fraction(2, 4))")
    expect(lab["code-output"]).to_have_text("1/2")
    lab.open_view("train")
    lab["preset"].select_option("classic")
    lab["start"].click()
    expect(lab.page.get_by_role("alert")).to_contain_text("at most 10,000 training examples")


def test_update_is_atomic_and_interrupts_no_task(visitor, site, tmp_path):
    visitor.expected_errors += ["integrity", "Failed to fetch", "SRI"]
    build_site(tmp_path / "new", subset_size=12_000, include_full_mnist=False)
    lab = visitor.open()
    expect(lab["offline"]).to_have_attribute("data-ready", "true")
    lab.enter_settings(epochs=2000)
    lab["start"].click()
    lab.wait_for_examples(1000)

    site.directory = shutil.copytree(tmp_path / "new", tmp_path / "partial upload")
    shutil.copy(DIST_DIR / "index.html", site.directory)
    lab.page.evaluate(CHECK_FOR_UPDATE_SCRIPT)
    expect(lab["update"]).to_have_count(0)

    site.directory = tmp_path / "new"
    lab.page.evaluate(CHECK_FOR_UPDATE_SCRIPT)
    expect(lab["update"]).to_be_disabled()
    lab.wait_for_examples(lab.examples)
    lab["pause"].click()
    lab.wait_for_state("run", "paused")
    examples = lab.examples
    lab.open_view("train", "compare")
    lab["compare-run"].click()
    expect(lab["update"]).to_be_disabled()
    lab["compare-stop"].click()
    expect(lab["update"]).to_be_enabled()
    visitor.expected_errors.append("404")  # Code asks for all of MNIST, which "new" lacks
    lab.open_view("code")
    lab.run_code("print('started')\nwhile True: pass")
    expect(lab["code-output"]).to_contain_text("started")
    expect(lab["update"]).to_be_disabled()
    lab["code-stop"].click()
    lab.open_view("train", "settings")
    with lab.page.expect_event("load"):
        lab["update"].click()
    lab.wait_for_state("run", "paused")
    assert lab.examples == examples
    lab["preset"].select_option("quick")
    expect(lab["settings"]).to_contain_text("12,000 examples")
    lab["preset"].select_option("classic")
    expect(lab.page.get_by_role("alert")).to_contain_text("built with only 12,000")


def test_full_mnist_is_cached_on_request_or_after_a_run_uses_it(visitor, site):
    visitor.expected_errors += NETWORK_ERRORS
    requesting_lab, training_lab = visitor.open(), visitor.open_tab()
    requesting_lab["cache-mnist"].click()
    # The second browser downloads MNIST before it has a service worker.
    blocked_scripts = []
    site.faults["sw.js"] = blocked_scripts.append  # returns None, which is a 404
    visitor.expected_errors += ["404"]
    training_lab.open(site.url).train(examples=10_001, epochs=1)
    assert blocked_scripts
    site.faults.clear()
    training_lab.reload()
    for lab in requesting_lab, training_lab:
        expect(lab["offline"]).to_contain_text("All of it works offline")
    site.close()
    training_lab.reload().wait_for_state("run", "done")
    assert requesting_lab.reload().train(examples=10_001, epochs=1) > 85


def test_an_offline_copy_that_exceeds_the_quota_is_reported_and_deleted(visitor, site):
    visitor.expected_errors.append("Quota")
    lab = visitor.open_tab()
    quota = {"origin": site.url.split("/class")[0], "quotaSize": 2_000_000}
    lab.page.context.new_cdp_session(lab.page).send("Storage.overrideQuotaForOrigin", quota)
    expect(lab.open(site.url)["offline"]).to_contain_text("no room for the offline copy")
    assert lab.page.evaluate("caches.keys()") == []


def test_a_truncated_stylesheet_and_a_redeploy_are_reported(visitor, site, tmp_path):
    visitor.service_workers = "block"
    visitor.expected_errors.append("404")
    site.directory = shutil.copytree(
        DIST_DIR, tmp_path / "site", ignore=shutil.ignore_patterns("mnist-*")
    )
    [stylesheet] = site.directory.glob("assets/main-*.css")

    def truncate_once(content):
        del site.faults[stylesheet.name]
        return content[:-40]

    site.faults[stylesheet.name] = truncate_once
    lab = visitor.open()
    expect(lab.page.get_by_role("alert")).to_contain_text("stylesheet did not download")
    lab.page.get_by_role("button", name="Dismiss").click()

    index = site.directory / "index.html"
    index.write_bytes(index.read_bytes().replace(b"assets/main-", b"assets/main-NEW"))
    site.faults["course-"] = lambda content: None
    lab.open_view("learn")
    expect(lab.page.get_by_role("alert")).to_contain_text("was updated after this tab was opened")
    site.directory = DIST_DIR
    site.faults.clear()
    with lab.page.expect_event("load"):
        lab["update"].click()
    lab.wait_until_ready().assert_rendered_cleanly()


def test_another_project_on_the_same_port_is_shown(visitor, site, tmp_path):
    lab = visitor.open()
    expect(lab["offline"]).to_have_attribute("data-ready", "true")
    (tmp_path / "index.html").write_text('<link rel="icon" href="data:,"><h1>Homework</h1>')
    site.directory = tmp_path
    lab.page.reload()
    expect(lab.page.get_by_role("heading")).to_have_text("Homework")
    assert lab.page.evaluate("navigator.serviceWorker.getRegistrations()") == []
    lab.page.close()


def test_copy_works_without_the_clipboard_api(visitor, site):
    lab = visitor.open_tab()
    lab.page.add_init_script("delete Navigator.prototype.clipboard")
    lab.open(site.url).upload_file("photo-input", "a.png", encode_png(make_photo("36", (300, 200))))
    lab["copy"].click()
    expect(lab.page.locator("main")).to_contain_text("Copied.")
    lab.enter_settings(seed="")
    lab["setting-seed"].press("ControlOrMeta+v")
    expect(lab["setting-seed"]).to_have_value("36")


def test_sandboxed_frame_shows_a_startup_error(visitor, site):
    lab = visitor.open_tab()
    lab.page.goto(site.url + "licences.txt")
    lab.page.set_content(f'<iframe sandbox="allow-scripts" src="{site.url}"></iframe>')
    expect(lab.page.frame_locator("iframe").get_by_role("alert")).to_contain_text("sandbox")
    visitor.expected_errors += ["404"]
    lab.page.close()
