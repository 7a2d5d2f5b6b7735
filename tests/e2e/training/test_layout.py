"""The Train view on a small laptop, on a phone, and embedded in another site."""

from itertools import product

from playwright.sync_api import expect

from page_objects import LabPage
from site_server import serve_site

FITS_VIEWPORT_SCRIPT = """() => {
    const getBottom = (element) => element.getBoundingClientRect().bottom;
    const containsLegend = (chart) =>
        getBottom(chart.querySelector(".u-legend")) <= getBottom(chart) + 1;
    return getBottom(document.querySelector(".train-main")) + scrollY <= innerHeight
        && [...document.querySelectorAll(".run-charts dl-chart")].every(containsLegend);
}"""


def test_first_screen_fits_in_any_font_and_language(visitor):
    lab = visitor.open(viewport={"width": 1366, "height": 650})
    lab.train(epochs=2)
    for language, font in product(("English", "Tiếng Việt"), ("serif", "sans-serif", "monospace")):
        lab.page.get_by_role("button", name=language).click()
        lab.page.add_style_tag(content=f"body {{ font-family: {font} }}")
        lab.page.wait_for_function(FITS_VIEWPORT_SCRIPT)


def test_embedded_page_trains_and_fits_its_frame(browser, site, tmp_path):
    frame = f'<iframe width=720 height=560 src="{site.url}#view=train&embed=1"></iframe>'
    (tmp_path / "index.html").write_text(frame)
    with serve_site(tmp_path) as host_site, browser.new_context(locale="en") as context:
        page = context.new_page()
        page.goto(host_site.url.replace("127.0.0.1", "localhost"))
        lab = LabPage(page.frames[1]).wait_until_ready()
        assert lab.train() > 95
        expect(lab.page.locator("nav")).to_be_hidden()
        lab.page.evaluate("scrollTo(0, 0)")
        for test_id in "canvas", "diagram", "chart", "start":
            expect(lab[test_id]).to_be_in_viewport(ratio=0.95)


def test_phone_shows_the_diagram_and_errors_in_the_browser_language(visitor):
    lab = visitor.open(viewport={"width": 390, "height": 844}, locale="vi-VN", has_touch=True)
    expect(lab["prediction"]).to_have_text("3")
    expect(lab["start"]).to_have_text("Bắt đầu")
    for element in lab["canvas"], lab["prediction"], lab["start"], lab.page.locator(".columns"):
        expect(element).to_be_in_viewport(ratio=0.99)
    lab.enter_settings(eta="abc")
    expect(lab.page.get_by_role("alert")).to_contain_text("Tốc độ học: cần một số")
    lab.enter_settings(eta=500)
    expect(lab["tip"].filter(visible=True)).to_contain_text("hạ gradient")
    expect(lab.page.locator("nav")).to_be_in_viewport(ratio=0.9)
    lab["start"].click()
    expect(lab["advice"]).to_be_in_viewport(ratio=0.99)

    lab.page.get_by_role("button", name="English").click()
    lab.reload()
    expect(lab["start"]).to_have_text("Start")
    expect(lab.page.locator("html")).to_have_attribute("lang", "en")
