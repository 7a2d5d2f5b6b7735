"""Figures are painted with the program's colours, and a flood of them leaves Stop working."""

from playwright.sync_api import expect

LARGE_FIGURE = """import numpy as np, matplotlib.pyplot as plt
figure, (left, right) = plt.subplots(1, 2)
left.plot(np.random.rand(150_000), color="#ff0000", label="noise")
left.legend()
right.imshow(np.ones((1500, 1500)), cmap="bwr", vmin=1, vmax=2)
plt.savefig("large.png")
"""
ENDLESS_FIGURES = """import numpy as np, matplotlib.pyplot as plt
while True:
    plt.plot(np.random.rand(50))
    plt.show()
"""
READ_CENTER_PIXEL = """(canvas) => [
    ...canvas.getContext("2d").getImageData(0.6 * canvas.width, 0.4 * canvas.height, 1, 1).data
]"""


def test_large_figures_are_painted_and_endless_ones_can_be_stopped(lab):
    lab.open_view("code")
    lab.run_code(LARGE_FIGURE)
    expect(lab["code-note"]).to_contain_text("large.png was not written")
    lab["figure"].first.scroll_into_view_if_needed()
    canvases = lab["figure"].locator("canvas[width]")
    expect(canvases).to_have_count(2)
    pixels = [canvas.evaluate(READ_CENTER_PIXEL) for canvas in canvases.all()]
    assert pixels == [[255, 0, 0, 255], [0, 0, 255, 255]]
    expect(lab["figure"].first.get_by_role("img")).to_have_accessible_name("noise")

    lab.run_code(ENDLESS_FIGURES)
    expect(lab["figure"].nth(30)).to_be_attached()
    lab["code-stop"].click()
    expect(lab["code-run"]).to_be_enabled()
