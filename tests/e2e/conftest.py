"""Fixtures of the end-to-end tests."""

import re

import pytest
from playwright.sync_api import expect, sync_playwright

from message_catalogs import merge_catalogs
from page_objects import LabPage, launch_browser
from site_server import serve_site
from sitebuild.tools import NODE_MODULES_DIR

AXE_SOURCE = (NODE_MODULES_DIR / "axe-core" / "axe.min.js").read_text(encoding="utf-8")


MESSAGE_KEYS = [key for key in merge_catalogs("en") if "." in key]
# A missing value, a placeholder that was not filled in, or a key in place of its message.
UNTRANSLATED_PATTERN = re.compile(
    r"\b(undefined|NaN)\b|\{\w+\}|\b(" + "|".join(map(re.escape, MESSAGE_KEYS)) + r")\b(?!\()"
)


class CheckedLabPage(LabPage):
    def assert_rendered_cleanly(self):
        expect(self.page.locator("main progress:not([value]):visible")).to_have_count(0)
        expect(self.page.get_by_role("alert")).to_have_count(0)
        text = self["app"].inner_text()
        for code in self["editor"].all_inner_texts():
            text = text.replace(code, "")
        assert not UNTRANSLATED_PATTERN.search(text)
        self.assert_accessible()

    def assert_accessible(self):
        self.page.evaluate(f"window.axe || (0, eval)({AXE_SOURCE!r}) && null")
        violations = self.page.evaluate(
            "axe.run({resultTypes: ['violations']}).then(r => r.violations)"
        )
        assert not [(rule["id"], rule["nodes"][0]["html"][:200]) for rule in violations]
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


class Visitor:
    """Opens tabs, and records any console error or request to another origin."""

    service_workers = "block"  # precaching takes a second, and few tests need it

    def __init__(self, browser, site):
        self.browser, self.site = browser, site
        self.contexts, self.labs, self.errors, self.expected_errors = [], [], [], []

    def create_context(self, **options):
        defaults = {"viewport": {"width": 1280, "height": 800}, "locale": "en-GB"}
        defaults["service_workers"] = self.service_workers
        context = self.browser.new_context(**defaults | options)
        context.on("console", self._record_console_error)
        context.on("weberror", lambda error: self.errors.append(str(error.error)))
        context.on("request", self._check_origin)
        self.contexts.append(context)
        return context

    def _record_console_error(self, message):
        if message.type == "error":
            self.errors.append(message.text)

    def _check_origin(self, request):
        if not request.url.startswith((self.site.url, "blob:", "data:", "file:")):
            self.errors.append(f"unexpected request to {request.url}")

    def open_tab(self, context=None, **options):
        lab = CheckedLabPage((context or self.create_context(**options)).new_page())
        lab.page.on("dialog", lambda dialog: dialog.accept())
        self.labs.append(lab)
        return lab

    def open(self, context=None, **options):
        return self.open_tab(context, **options).open(self.site.url)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch_browser(playwright)


@pytest.fixture
def site():
    with serve_site() as served:
        yield served


@pytest.fixture
def visitor(browser, site):
    visitor = Visitor(browser, site)
    yield visitor
    try:
        for lab in visitor.labs:
            if not lab.page.is_closed():
                lab.assert_accessible()
    finally:
        for context in visitor.contexts:
            context.close()
    unexpected_errors = [
        error
        for error in visitor.errors
        if not any(text in error for text in visitor.expected_errors)
    ]
    assert not unexpected_errors


@pytest.fixture
def lab(visitor):
    return visitor.open()
