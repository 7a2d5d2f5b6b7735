"""The page object and in-page helpers, for the end-to-end tests and the benchmarks."""

import os

from playwright.sync_api import expect

from synthetic_handwriting import make_strokes

OFFLINE_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
expect.set_options(timeout=30_000)

# Durations are measured in the page, from an action to the DOM mutation that completes it.
PAGE_HELPERS_SCRIPT = """
window.$ = (id) => document.querySelector(`[data-testid="${id}"]`);
window.waitUntil = (condition) => new Promise((resolve) => {
    const checkCondition = () => {
        if (!condition()) return;
        observer.disconnect();
        resolve(performance.now());
    };
    const observer = new MutationObserver(checkCondition);
    const options = { subtree: true, childList: true, attributes: true, characterData: true };
    observer.observe(document, options);
    checkCondition();
});
window.measureTime = async (action, condition) => {
    const start = performance.now();
    action();
    await Promise.resolve();
    return (await waitUntil(condition)) - start;
};
window.drawStroke = (points) => {
    const box = $("canvas").getBoundingClientRect();
    const scale = box.width / 400;  // the points are in the pad's own units
    const dispatchPointerEvent = (type, [x, y]) => {
        const position = { clientX: box.x + scale * x, clientY: box.y + scale * y };
        $("canvas").dispatchEvent(new PointerEvent(type, { ...position, pointerId: 1, button: 0 }));
    };
    dispatchPointerEvent("pointerdown", points[0]);
    for (const point of points.slice(1)) dispatchPointerEvent("pointermove", point);
    dispatchPointerEvent("pointerup", points.at(-1));
};
window.drawAndRead = async (strokes) => {
    await measureTime(() => $("clear").click(), () => !$("prediction").textContent);
    return measureTime(() => strokes.forEach(drawStroke), () => $("prediction").textContent);
};
window.lastInput = 0;
addEventListener("change", () => { lastInput = performance.now(); }, true);
window.longTasks = [];
if (PerformanceObserver.supportedEntryTypes.includes("longtask")) {
    new PerformanceObserver((list) => {
        longTasks.push(...list.getEntries().map((task) => task.duration));
    }).observe({ entryTypes: ["longtask"] });
}
"""


def launch_browser(playwright, *flags):
    browser = os.environ["DIGITLAB_BROWSER"]
    return playwright.chromium.launch(executable_path=browser, args=[*OFFLINE_FLAGS, *flags])


class LabPage:
    """Page object of one tab. `lab[test_id]` is a locator."""

    def __init__(self, page):
        self.page = page

    def __getitem__(self, test_id):
        return self.page.get_by_test_id(test_id)

    def open(self, url):
        self.page.goto(url)
        return self.wait_until_ready()

    def wait_until_ready(self):
        self.wait_for_state("app", "ready")
        return self

    def reload(self):
        self.page.reload()
        return self.wait_until_ready()

    def wait_for_state(self, test_id, state, timeout=120):
        selector = f'[data-testid="{test_id}"][data-state="{state}"]'
        condition = "selector => document.querySelector(selector)"
        self.page.wait_for_function(condition, arg=selector, timeout=1000 * timeout, polling=20)

    def open_view(self, view, part=None):
        self.page.locator(f"#nav-{view}").click()
        if part:
            self.page.locator(f"#{view}-{part}-tab").click()

    def get_canvas_strokes(self, text):
        self.page.evaluate(
            "new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))"
        )
        self["canvas"].evaluate("canvas => canvas.scrollIntoView({block: 'nearest'})")
        box = self["canvas"].bounding_box()
        height = min(0.65 * box["height"], (box["width"] - 30) / len(text))
        return make_strokes(text, box["x"] + 25, box["y"] + 30, height)

    def draw_text(self, text):
        for (x, y), *rest in self.get_canvas_strokes(text):
            self.page.mouse.move(x, y)
            self.page.mouse.down()
            for x, y in rest:
                self.page.mouse.move(x, y)
            self.page.mouse.up()

    def enter_settings(self, **settings):
        self.open_view("train", "settings")
        for name, value in settings.items():
            control = self[f"setting-{name}"]
            if isinstance(value, bool):
                control.set_checked(value)
            elif control.evaluate("control => control.tagName") == "SELECT":
                control.select_option(value)
            else:
                control.fill(str(value))

    def train(self, preset=None, **settings):
        if preset:
            self["preset"].select_option(preset)
        if settings:
            self.enter_settings(**settings)
        self["start"].click()
        self.wait_for_state("run", "done", timeout=600)
        return self.accuracy

    def wait_for_examples(self, examples):
        condition = "n => document.querySelector('[data-testid=run]').dataset.examples > n"
        self.page.wait_for_function(condition, arg=examples, polling=20)

    @property
    def accuracy(self):
        return float(self["test-accuracy"].inner_text().rstrip("%"))

    @property
    def examples(self):
        return int(self["run"].get_attribute("data-examples"))

    def open_export_menu(self):
        if not self["share"].is_visible():
            self["export-menu"].click()

    def create_settings_link(self):
        self.open_export_menu()
        self["share"].click()
        link = self["link"].input_value()
        self.page.keyboard.press("Escape")
        return link

    def download_file(self, test_id):
        if self.page.locator("#export-menu").get_by_test_id(test_id).count():
            self.open_export_menu()
        with self.page.expect_download() as download_info:
            self[test_id].click()
        return download_info.value.path()

    def upload_file(self, test_id, name, content):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self[test_id].set_input_files(file)

    def type_code(self, source):
        self["editor"].locator(".cm-content").click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(source)

    def run_code(self, source=None):
        if source is not None:
            self.type_code(source)
        self["code-run"].click()
