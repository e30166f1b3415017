"""The form in a real browser. Needs pytest, playwright, Chromium on the PATH, and `cargo build`."""

import csv
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
RUNNER = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "debug/bench-runner"
FIRST_DAY = {"outlook": "sunny", "temperature": "cool", "humidity": "high", "windy": "TRUE"}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "install Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """The form on its embedded example. Script errors and requests to other places fail the test."""
    with subprocess.Popen(
        [RUNNER, "serve", "--no-open", "--port", "0", "--preset", "lang-2002"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url, faults = server.stdout.readline().strip(), []
            page = browser.new_page()
            page.on("pageerror", faults.append)
            page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
            page.goto(url)
            yield page
            assert not faults
        finally:
            server.kill()


def field(page, column):
    return page.locator(f"[data-column='{column}']")


def upload(page, name, text):
    page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": text.encode()})


def test_changing_values_changes_the_answer(page):
    expect(page.locator("#predicted")).to_have_text("yes")
    for column, value in FIRST_DAY.items():
        field(page, column).select_option(value)
    expect(page.locator("#classes")).to_contain_text("0.020571")
    expect(page.locator("#predicted")).to_have_text("no")
    expect(page.locator(".chart rect")).to_have_count(5)
    field(page, "outlook").select_option("overcast")
    expect(page.locator("#classes")).to_contain_text("0.010582")
    expect(page.locator("#predicted")).to_have_text("yes")


def test_a_loaded_file_rebuilds_the_form_and_its_markup_stays_text(page):
    upload(page, "<i>.csv", "size,<u>kind</u>,class\n" + "1,p,<b>x</b>\n9,q,y\n8,q,y\n" * 4)
    expect(page.locator("#predicted")).to_have_text("y")
    field(page, "size").fill("1.5")
    expect(page.locator("#predicted")).to_have_text("<b>x</b>")
    expect(page.get_by_label("<u>kind</u>")).to_be_visible()
    assert page.locator("b, u, i").count() == 0


def test_a_bad_upload_shows_its_cause_and_keeps_the_model(page):
    upload(page, "ragged.csv", "a,b,class\n1,2,x\n3,y\n4,5,y\n")
    expect(page.locator("#upload-error")).to_contain_text("ragged.csv:3")
    page.reload()
    field(page, "outlook").select_option("sunny")
    expect(page.locator("#predicted")).to_have_text("no")


def test_a_saved_ensemble_answers_as_predict_does(page, tmp_path):
    model, data = tmp_path / "model.json", ROOT / "data/iris.csv"
    subprocess.run([RUNNER, "train", data, "--model", model, "--classifier", "kdb-ensemble"], check=True)
    expected = list(csv.DictReader(subprocess.check_output([RUNNER, "predict", model, data], text=True).splitlines()))[
        70
    ]
    page.set_input_files("#file", model)
    for column, value in list(list(csv.DictReader(data.read_text().splitlines()))[70].items())[:4]:
        field(page, column).fill(value)
    expect(page.locator("#classes")).to_contain_text(expected["p_versicolor"][:6])
    expect(page.locator("#predicted")).to_have_text(expected["predicted"])


def test_it_works_by_keyboard_on_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 640})
    page.keyboard.press("Tab")
    page.keyboard.press("s")
    expect(page.locator("#predicted")).to_have_text("no")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
