"""The fixtures' own promise: what goes wrong in the browser is noticed."""


def test_errors_and_outside_requests_are_noticed(open_page, browser_problems, model):
    page = open_page(None, "/healthz")
    assert browser_problems == []

    page.goto("about:blank")
    with page.expect_event("pageerror"):
        page.evaluate("console.error('logged'); setTimeout(() => { throw new Error('thrown') })")
    page.evaluate("url => fetch(url).catch(() => {})", model.base_url)

    for expected in ("Console error: logged", "Uncaught: thrown", f"Outside request: {model.base_url}"):
        assert any(problem.startswith(expected) for problem in browser_problems)
    assert model.requests == []
    page.context.close()
    browser_problems.clear()
