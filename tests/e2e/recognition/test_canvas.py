import re

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
FONT_STYLES = [
    "font-family: serif",
    "font-family: sans-serif",
    "font-family: monospace",
    "letter-spacing: 0.5em",  # wider than any real font
]
PREDICTION_FITS = """() => {
    const output = document.querySelector("[data-testid=prediction]");
    const range = document.createRange();
    range.selectNodeContents(output);
    const text = range.getBoundingClientRect();
    const container = output.closest(".prediction").getBoundingClientRect();
    return text.width > container.width / 2 && text.right <= container.right
        && container.right <= innerWidth;
}"""


def test_drawings_are_read_explained_and_undone(lab):
    expect(lab["engine"]).to_have_attribute("data-path", "simd")
    expect(lab["prediction"]).to_have_text("3")  # the sample
    for text in "7", "3", "2048":
        lab["clear"].click()
        expect(lab["prediction"]).to_have_text("")
        lab.draw_text(text)
        expect(lab["prediction"]).to_have_text(text)
    expect(lab.page.locator(".pad .box")).to_have_count(4)
    lab["digit"].nth(2).click()
    expect(lab.page.locator(".outputs .predicted b")).to_have_text("4")
    lab["why"].locator("summary").click()
    expect(lab["why"].locator("canvas")).to_have_count(9)
    expect(lab["why"]).to_contain_text("Without centring")
    lab.assert_accessible()

    lab["undo"].click()
    lab["undo"].click()
    expect(lab["prediction"]).to_have_text("204")
    lab["clear"].dblclick()
    lab["undo"].click()
    expect(lab["prediction"]).to_have_text("204")
    lab["test-digit"].press("Enter")
    expect(lab.page.locator(".prediction")).to_contain_text("Its true label is")


def test_strokes_drawn_while_python_loads_are_read(visitor, site):
    lab = visitor.open_tab()
    pending_routes = []
    lab.page.context.route("**/interpreter-*", lambda route: pending_routes.append(route))
    lab.page.goto(site.url)
    lab.draw_text("5")
    expect(lab["app"]).to_have_attribute("data-state", "loading")
    expect(lab.page.locator(".prediction")).to_contain_text(re.compile(r"[\d.]+ of \d+ MB"))
    pending_routes[0].continue_()
    expect(lab["prediction"]).to_have_text("5")


def draw_by_touch(lab, text):
    devtools = lab.page.context.new_cdp_session(lab.page)
    for stroke in lab.get_canvas_strokes(text):
        for index, (x, y) in enumerate(stroke):
            event_type = "touchMove" if index else "touchStart"
            event = {"type": event_type, "touchPoints": [{"x": x, "y": y}]}
            devtools.send("Input.dispatchTouchEvent", event)
        devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_phone_draws_by_touch_and_fits_a_long_prediction_in_any_font(visitor):
    lab = visitor.open(**PHONE)
    draw_by_touch(lab, "6")
    expect(lab["prediction"]).to_have_text("6")
    assert lab.page.evaluate("scrollY") == 0
    page_touch_points = lab.page.evaluate("navigator.maxTouchPoints")
    assert lab.page.workers[0].evaluate("navigator.maxTouchPoints") == page_touch_points > 0

    lab["clear"].click()
    lab.draw_text("12+30")
    expect(lab["prediction"]).to_have_text("12+30")
    for style in FONT_STYLES:
        lab["prediction"].evaluate("(output, style) => { output.style.cssText = style; }", style)
        lab.page.wait_for_function(PREDICTION_FITS, timeout=10_000)
