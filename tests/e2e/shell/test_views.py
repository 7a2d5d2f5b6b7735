"""Every view and tab renders without errors, on a laptop and on a phone."""

import pytest

TABS_BY_VIEW = {
    "train": ["settings", "weights", "mistakes", "walk", "health", "compare", "runs"],
    "photo": [None],
    "learn": [None],
    "code": [None],
    "data": ["sets", "drawings"],
}
DEVICES = {
    "laptop en light": {},
    "phone vi dark": {
        "viewport": {"width": 390, "height": 844},
        "locale": "vi",
        "color_scheme": "dark",
    },
}


@pytest.mark.parametrize("device", DEVICES)
def test_every_view_renders_cleanly(visitor, device):
    lab = visitor.open(**DEVICES[device])
    lab.draw_text("4")
    lab.train(epochs=2)
    for view, tabs in TABS_BY_VIEW.items():
        for tab in tabs:
            lab.open_view(view, tab)
            lab.assert_rendered_cleanly()
