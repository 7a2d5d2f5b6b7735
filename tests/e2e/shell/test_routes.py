"""Routes in the browser history."""

from playwright.sync_api import expect


def test_back_forward_and_reload_retain_the_route(lab, site):
    lab.open_view("train", "mistakes")
    lab.page.locator("#nav-learn").press("Enter")
    lab["chapter"].nth(2).click()
    expect(lab.reload().page.locator("h2")).to_have_text("How wrong? The cost")
    for _ in range(2):
        lab.page.go_back()
    expect(lab["cell"].first).to_be_visible()
    lab.page.go_forward()
    expect(lab.page.locator("h2")).to_have_text("A digit is 784 numbers")
    lab.page.goto(site.url + "#view=data&v=1&epochs=7")
    expect(lab.page.get_by_text("Preview of MNIST")).to_be_visible()
    expect(lab["setting-epochs"]).to_have_value("7")
    expect(lab.page).to_have_url(site.url + "#view=data")
