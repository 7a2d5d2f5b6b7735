"""Opening, editing, running and saving a notebook."""

import base64
import json

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect

SVG_IMAGE = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20">'
    "<script>top.scriptRan = true</script><style>body { display: none }</style></svg>"
)
ACTIVE_HTML = (
    '<style>body { display: none }</style><script>scriptRan = true</script><b class="card" '
    'style="position: fixed" onclick="scriptRan = true">bold</b><iframe src="unrequested"></iframe>'
    '<img src="unrequested.png" onerror="scriptRan = true"><a href="javascript:void 0">link</a>'
)
NETWORK_SOURCE = """from digitlab import NN
import matplotlib.pyplot as plt
nn = NN([784, 10])
plt.plot([1, 2])
print("printed")
x = 6"""
FILLER_CELL_COUNT = 196


def create_notebook(site_url):
    markdown = new_markdown_cell(
        f"# Title\n$a_1 + b_2$ ![](attachment:a.svg) ![remote]({site_url}unrequested.png)\n\n"
        + ACTIVE_HTML,
        attachments={"a.svg": {"image/svg+xml": base64.b64encode(SVG_IMAGE.encode()).decode()}},
    )
    saved_outputs = [
        new_output("display_data", {"text/html": ACTIVE_HTML}),
        new_output("display_data", {"image/svg+xml": SVG_IMAGE}),
        new_output("display_data", {"application/javascript": "scriptRan = true"}),
    ]
    cells = [
        markdown,
        new_code_cell(NETWORK_SOURCE, outputs=saved_outputs),
        new_code_cell("x * 7", metadata={"unknown": [1]}),
        new_code_cell("1 / 0"),
        *(new_code_cell(f"print({index})") for index in range(FILLER_CELL_COUNT)),
    ]
    return new_notebook(cells=cells, metadata={"unknown": True})


def test_a_notebook_opens_safely_runs_and_is_saved(visitor):
    # The page's Content-Security-Policy would hide a script that the sanitiser lets through.
    lab = visitor.open(bypass_csp=True)
    page, cells, press_key = lab.page, lab["cell"], lab.page.keyboard.press
    requested_urls = []
    page.on("request", lambda request: requested_urls.append(request.url))
    page.set_viewport_size({"width": 390, "height": 800})
    lab.open_view("code")
    content = json.dumps(create_notebook(page.url.partition("#")[0])).encode()
    lab.upload_file("project-input", "lesson.ipynb", content)

    expect(cells).to_have_count(4 + FILLER_CELL_COUNT)
    expect(cells.first.locator("math msub")).to_have_count(2)
    expect(cells.first.locator("img")).to_have_js_property("naturalWidth", 20)
    expect(cells.first).to_contain_text("Remote image, not loaded: remote")
    expect(lab["figure"].locator("img")).to_have_js_property("naturalWidth", 20)
    expect(lab["code-output"].locator("b")).to_have_text("bold")
    active_content = "script, style, iframe, b[class], b[style], [onclick], [href^=javascript]"
    expect(page.locator(".rich-text").locator(active_content)).to_have_count(0)
    assert page.evaluate("window.scriptRan") is None
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator(".cm-editor").count() < 30

    lab["code-run"].click()
    expect(lab["traceback"]).to_contain_text("ZeroDivisionError", timeout=60_000)
    lab.wait_for_state("code-run", "idle")
    expect(lab["code-output"]).to_have_text(["printed", "42"])
    expect(lab["send-network"]).to_have_count(1)

    cells.nth(2).locator(".cell-prompt").click()
    for key in ["b", "Enter", "x"]:
        press_key(key)
    lab["symbol-keys"].get_by_role("button", name="+").click()
    for key in ["1", "Shift+Enter"]:
        press_key(key)
    expect(cells.nth(3).get_by_test_id("code-output")).to_have_text("7")
    expect(cells.nth(4)).to_be_focused()
    for key in "dd":
        press_key(key)
    expect(lab["traceback"]).to_have_count(0)
    for key in ["z", "a", "m", "Enter", "#", "Space", "H", "Escape", "Control+Enter", "ArrowUp"]:
        press_key(key)
    expect(cells.nth(4).locator("h1")).to_have_text("H")
    expect(cells.nth(3)).to_be_focused()

    saved = json.loads(lab.download_file("program-download").read_bytes())
    nbformat.validate(saved)
    assert saved["metadata"]["unknown"] is True
    _, network, product, inserted, heading, failing, skipped, *_ = saved["cells"]
    printed, figure = network["outputs"]
    assert printed["text"] == ["printed\n"]
    assert base64.b64decode(figure["data"]["image/png"]).startswith(b"\x89PNG")
    assert product["metadata"] == {"unknown": [1]}
    assert product["outputs"][0]["output_type"] == "execute_result"
    assert (inserted["source"], heading["source"]) == (["x+1"], ["# H"])
    assert failing["outputs"][0]["ename"] == "ZeroDivisionError"
    assert (skipped["execution_count"], skipped["outputs"]) == (None, [])
    assert [url for url in requested_urls if "unrequested" in url] == []
