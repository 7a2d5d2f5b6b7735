"""Learners' code is isolated from the site. test_other_browsers.py repeats the probe."""

import json

from playwright.sync_api import expect

from other_browsers import wrap_in_ready_check
from page_objects import LabPage
from sandbox_probe import assert_programs_are_isolated, assert_stop_ends_a_loop
from site_server import serve_site

FORGED_TEMPLATE = """import js
from pyodide.ffi import to_js
strings = to_js(['<b id="injected">markup</b>'])
strings.raw = to_js([])
title = js.Object.fromEntries(to_js([["_$litType$", 1], ["strings", strings], ["values", []]]))
figure = js.Object.fromEntries(to_js([["title", title], ["plots", []]]))
for call_id in range(1000):
    js.postMessage(js.Object.fromEntries(to_js([["id", call_id], ["items", [figure]]])))
"""
CSS_URL_AS_COLOR = """import matplotlib.pyplot as plt
plt.plot([0, 1], color="var(--undefined, url(probe-style))", label="curve")
plt.legend()
"""
# Seven ranges that an axis cannot show as given, and then a figure that fails validation.
UNUSUAL_FIGURES = """import matplotlib.pyplot as plt
from digitlab.app.protocol import send_item
for ys in [-1e308, 1e308], [1e18, 1e18 + 256], [0, 5e-324]:
    plt.figure(), plt.plot(ys)
plt.figure(), plt.semilogy([5e-324, 1e308])
plt.figure(), plt.semilogy([1, 2]), plt.ylim(0, 3)
plt.figure(), plt.plot([1, 2]), plt.xlim(1, 1), plt.xticks([])
plt.figure(), plt.imshow([[]], vmin=0, vmax=1)
plt.show()
send_item({"kind": "figure", "id": 9, "title": "", "column_count": 1, "plots": [{"marks": 1}]})
print("finished")
"""
INTERACTIVE_PROGRAM = """import os, data_loader
from digitlab import canvas
name = input("Name? ")
print("10%", end="\\r")
print("Hello", name, os.path.basename(__file__), canvas.digits().shape[1] > 0)
print(len(data_loader.load()[2]))
with open("checkpoint.tmp", "w") as file:
    file.write("epoch 1")
os.replace("checkpoint.tmp", "checkpoint.txt")
input()
while True:
    print("x" * 999)
"""
EXHAUSTING_PROGRAM = """import numpy as np
arrays = []
while True:
    arrays.append(np.empty(2**21))
"""
INLINE_SCRIPT = """() => new Promise((resolve) => {
    addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
    window.reportExecution = () => resolve("executed");
    const script = document.createElement("script");
    script.text = "reportExecution()";
    document.body.append(script);
})"""


def test_a_program_reaches_no_storage_no_network_and_no_markup(lab, visitor, site):
    def run_script(body):
        return json.loads(lab.page.evaluate(wrap_in_ready_check(body)))

    assert_stop_ends_a_loop(run_script)
    expect(lab.page.locator("iframe")).to_have_count(1)  # Stop removed the first sandbox
    assert visitor.errors == []

    # The browser logs each blocked request. The server's log shows that none arrived.
    visitor.expected_errors += ["Content Security Policy", "/probe-"]
    assert_programs_are_isolated(site, run_script)
    # One of the probe's blocked calls is reported as an uncaught error without a message.
    visitor.errors[:] = [error for error in visitor.errors if error != "undefined"]

    lab.run_code(UNUSUAL_FIGURES)
    expect(lab["code-output"]).to_contain_text("finished")
    expect(lab["code-output"]).to_contain_text("A figure could not be drawn")
    expect(lab["figure"].locator("canvas")).to_have_count(7)
    lab.run_code(CSS_URL_AS_COLOR)
    expect(lab["traceback"]).to_contain_text("is not a valid color")
    lab.run_code(FORGED_TEMPLATE)
    expect(lab["code"]).to_contain_text("invalid message")
    expect(lab.page.locator("#injected")).to_have_count(0)
    assert not site.was_requested("probe-")
    assert lab.page.evaluate(INLINE_SCRIPT) == "script-src-elem"


def test_a_program_reads_input_and_its_files_survive_stop_and_exhausted_memory(lab):
    lab.open_view("code")
    lab["program-new"].click()
    lab.run_code(INTERACTIVE_PROGRAM)
    expect(lab["code-input"]).to_be_focused()
    lab.page.keyboard.type("An\n")
    expect(lab["code-output"]).to_have_text("Name? An Hello An program.py True 10000")
    lab["code-input"].press("Enter")
    expect(lab["code-output"]).to_contain_text("xxx")
    lab["code-stop"].click()
    lab.wait_for_state("code", "idle")
    expect(lab["project-file"]).to_have_count(2)

    lab.run_code(EXHAUSTING_PROGRAM)
    expect(lab["code"]).to_contain_text("ran out of memory")
    lab.run_code("import os\nprint(open('checkpoint.txt').read())\nos.remove('checkpoint.txt')")
    expect(lab["code-output"]).to_have_text("epoch 1")
    expect(lab["project-file"]).to_have_count(1)


def test_a_truncated_editor_numpy_or_course_is_downloaded_again(lab, visitor, site):
    for prefix in "editor-", "numpy-complete-":
        site.faults[prefix] = lambda content: content[: len(content) // 2]
    lab.open_view("code")
    expect(lab.page.get_by_role("alert")).to_contain_text("The editor could not be downloaded")
    del site.faults["editor-"]
    lab["editor-retry"].click()
    lab.run_code("print(6 * 7)")
    expect(lab.page.get_by_role("alert")).to_contain_text("A part of digitlab (numpy)")
    site.faults.clear()
    lab.run_code()
    expect(lab["code-output"]).to_have_text("42")

    site.faults["course-"] = lambda content: content[: len(content) // 2]
    lab.open_view("learn")
    expect(lab.page.get_by_role("alert")).to_contain_text("course")
    site.faults.clear()
    lab.open_view("code")
    expect(lab["code-output"]).to_be_visible()
    lab.open_view("learn")
    expect(lab["chapter"].first).to_be_attached()


def test_a_program_runs_in_a_page_embedded_in_another_site(browser, site, tmp_path):
    frame = f'<iframe width=900 height=700 src="{site.url}#view=code&embed=1"></iframe>'
    (tmp_path / "index.html").write_text(frame)
    with serve_site(tmp_path) as host_site, browser.new_context(locale="en") as context:
        page = context.new_page()
        page.goto(host_site.url.replace("127.0.0.1", "localhost"))
        lab = LabPage(page.frames[1]).wait_until_ready()
        lab.upload_file("project-input", "origin.py", b"import js\nprint(js.origin, 6 * 7)")
        expect(lab["program"]).to_have_value("origin.py")
        lab.run_code()
        expect(lab["code-output"]).to_have_text("null 42")
