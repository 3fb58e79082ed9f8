"""Real Chromium against the real web application. A console error or a request to anywhere else fails the test.

def test_the_queue(open_page):
    page = open_page(make_user("reviewer", agent), "/admin/queue/", color_scheme="dark")
"""

import os
import re
import shutil

import pytest
from django.conf import settings
from django.db import connections
from django.test import Client
from playwright.sync_api import expect, sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
PATIENCE_MS = 30_000


# Playwright keeps an event loop running in this thread, which other modules' tests must not find.
@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        problem = "The browser tests need Chromium, and there is no `chromium` on PATH."
        if os.environ.get("CI", "").lower() in ("true", "1"):
            pytest.fail(f"{problem} CI must run them.", pytrace=False)
        pytest.skip(problem)
    expect.set_options(timeout=PATIENCE_MS)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        with playwright.chromium.launch(executable_path=path) as chromium:
            yield chromium
        connections.close_all()


@pytest.fixture
def browser_problems():
    """What went wrong in the browser. A test that provokes a problem asserts on it, then clears the list."""
    problems = []
    yield problems
    assert problems == []


@pytest.fixture
def open_page(browser, served, browser_problems):
    """Opens `path` in a window of its own, signed in as `user` (None: signed out). Options are `new_context`'s."""
    contexts = []

    def refuse(route):
        browser_problems.append(f"Outside request: {route.request.url}")
        route.abort()

    def note_error(message):
        if message.type == "error":
            browser_problems.append(f"Console error: {message.text} ({message.location['url']})")

    def open_page(user, path="/admin/", **options):
        context = browser.new_context(base_url=served, **{"viewport": {"width": 1440, "height": 900}} | options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.route(re.compile(f"^(?!{re.escape(served)}/)"), refuse)
        context.route("**/favicon.ico", lambda route: route.fulfill(status=204))
        context.on("console", note_error)
        context.on("weberror", lambda error: browser_problems.append(f"Uncaught: {error.error}"))
        if user:
            client, name = Client(), settings.SESSION_COOKIE_NAME
            client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
            context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": served}])
        page = context.new_page()
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
