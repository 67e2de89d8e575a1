import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def test_the_reference_works_under_the_strict_policy_with_no_other_host(served):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not on PATH")
    running = served({"products.csv": "code,name\nHP-310,Hot water pump\n"})
    client = running.client()
    assert "unsafe" not in client.get("/docs").headers["Content-Security-Policy"]
    assert client.get("/docs/redoc.standalone.js").status_code == 404
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=QUIET) as browser:
        page, fetched, errors = browser.new_page(), [], []
        page.on("request", lambda request: fetched.append(request.url))
        page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
        page.on("pageerror", errors.append)
        page.goto(f"{running.url}/docs")
        page.locator('[data-path="/v1/ask"]').click()
        page.get_by_role("button", name="Try it out").click()
        page.locator("textarea").fill('{"question": "What is HP-310?"}')
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text("Hot water pump", timeout=60_000)
    assert errors == []
    assert all(url.startswith((f"{running.url}/", "data:")) for url in fetched)
