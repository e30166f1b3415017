"""The form in a real browser. Needs pytest, playwright, Chromium on the PATH, and `cargo build`."""

import csv
import os
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
RUNNER = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "debug/bench-runner"
IRIS = ROOT / "data/iris.csv"
FIRST_DAY = {"outlook": "sunny", "temperature": "cool", "humidity": "high", "windy": "TRUE"}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "install Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def serve(browser):
    """Starts a server, and opens its form. Script errors and requests to other places fail the test."""
    servers, urls, faults = [], [], []
    context = browser.new_context()
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("request", lambda request: request.url.startswith(tuple(urls)) or faults.append(request.url))

    def start(*arguments):
        servers.append(subprocess.Popen([RUNNER, "serve", "--no-open", *arguments], stdout=subprocess.PIPE, text=True))
        urls.append(servers[-1].stdout.readline().strip())
        page = context.new_page()
        page.goto(urls[-1])
        return page

    yield start
    context.close()
    for server in servers:
        server.kill()
        server.communicate()
    assert not faults


@pytest.fixture
def page(serve):
    """The form on its embedded example."""
    return serve("--preset", "lang-2002")


def field(page, column):
    return page.locator(f"[data-column='{column}']")


def upload(page, name, text):
    page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": text.encode()})


def retype(page, column, text):
    field(page, column).click()
    page.keyboard.press("Control+a")
    page.keyboard.type(text)


def load_again(page):
    page.get_by_role("button", name="Load with these options").click()


def ignored(page, column):
    return page.get_by_role("group", name="Ignored columns").get_by_label(column, exact=True)


def steps(low, high):
    return "size,class\n" + f"1,{low}\n2,{low}\n8,{high}\n9,{high}\n" * 4


def wide(columns):
    rows = [[f"c{column}" for column in range(columns)] + ["class"]]
    rows += [[f"{row % 3 * 10 + row % 2}.5"] * columns + ["abc"[row % 3]] for row in range(30)]
    return "".join(",".join(row) + "\n" for row in rows)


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
    expect(page.locator("#values").get_by_label("<u>kind</u>")).to_be_visible()
    assert page.locator("b, u, i").count() == 0


def test_a_bad_upload_shows_its_cause_and_keeps_the_model(page):
    upload(page, "ragged.csv", "a,b,class\n1,2,x\n3,y\n4,5,y\n")
    expect(page.locator("#upload-error")).to_contain_text("ragged.csv:3")
    page.reload()
    field(page, "outlook").select_option("sunny")
    expect(page.locator("#predicted")).to_have_text("no")


def test_a_saved_ensemble_answers_as_predict_does(page, tmp_path):
    model, data = tmp_path / "model.json", IRIS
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


def test_a_number_is_sent_as_typed(serve):
    page = serve(IRIS)
    length = field(page, "Petal.Length")
    # Every setosa has petals shorter than 2, and only virginica has any longer than 5.1.
    for text, species in [("1,4", "setosa"), ("14", "virginica"), (" 1.4 ", "setosa")]:
        retype(page, "Petal.Length", text)
        expect(page.locator(".chart")).to_contain_text(f"Petal.Length = {text}".strip())
        expect(page.locator("#predicted")).to_have_text(species)
    for text in ["1a2", "1,400"]:
        retype(page, "Petal.Length", text)
        expect(length).to_have_value(text)
        expect(length).to_have_accessible_description(re.compile(f'"{text}"'))
        expect(page.locator("#value-error")).to_contain_text("Petal.Length")
    retype(page, "Petal.Length", "2")
    # Chromium steps a number field only where somebody listens to the wheel.
    length.evaluate("field => field.addEventListener('wheel', () => window.wheeled = true)")
    page.mouse.wheel(0, -120)
    page.locator("body").evaluate("() => new Promise(done => setInterval(() => window.wheeled && done(), 20))")
    page.keyboard.press("ArrowUp")
    expect(length).to_have_value("2")
    expect(page.locator("#value-error")).to_be_empty()


def test_a_text_is_marked_and_its_markup_stays_text(page):
    upload(page, "inbox.csv", (Path(__file__).parents[1] / "data/messages/inbox.csv").read_text())
    typed = 'Claim your prize <img src=x onerror="window.hacked=1">\n</p><b>now</b>'
    page.locator("textarea").fill(typed)
    expect(page.locator("#predicted")).to_have_text("spam")
    expect(page.locator(".marked mark.for").first).to_contain_text("Claim")
    expect(page.locator(".marked")).to_contain_text('<img src=x onerror="window.hacked=1">')
    assert page.locator("#answer img, #answer b").count() == 0
    page.locator("textarea").fill("zebra okapi")
    expect(page.locator(".novel").last).to_contain_text("knows none of its words")


def test_a_date_is_typed(page):
    upload(page, "days.csv", "day,class\n" + "2020-01-05,old\n2020-02-05,old\n2024-01-05,new\n2024-03-05,new\n" * 4)
    for text, age in [("2020-01-20", "old"), ("2024-02-01", "new")]:
        retype(page, "day", text)
        expect(page.locator("#predicted")).to_have_text(age)
    retype(page, "day", "soon")
    expect(field(page, "day")).to_have_accessible_description(re.compile("write it as in"))


def test_each_tab_keeps_its_model_also_after_a_reload(page):
    first, second = page.context.new_page(), page.context.new_page()
    for tab, name, text in [(first, "up", steps("a", "b")), (second, "down", steps("b", "a"))]:
        tab.goto(urljoin(page.url, "/"))
        upload(tab, f"{name}.csv", text)
        expect(tab.locator("h1")).to_have_text(name)
    for _ in range(2):
        for tab, name, answer in [(first, "up", "a"), (second, "down", "b")]:
            retype(tab, "size", "1")
            expect(tab.locator("#predicted")).to_have_text(answer)
            expect(tab.locator("h1")).to_have_text(name)
            tab.reload()
    page.reload()
    expect(page.locator("#predicted")).to_have_text("yes")


def test_a_model_that_has_gone_says_so(page):
    upload(page, "up.csv", steps("a", "b"))
    expect(page.locator("#verdict")).to_contain_text("class")
    for _ in range(8):
        assert page.request.post(urljoin(page.url, "/api/load"), data=steps("b", "a")).ok
    retype(page, "size", "1")
    expect(page.locator("#value-error")).to_contain_text("This model is gone")
    page.reload()
    expect(page.locator("header")).to_contain_text("This model is gone")
    upload(page, "up.csv", steps("a", "b"))
    retype(page, "size", "1")
    expect(page.locator("#predicted")).to_have_text("a")


def test_the_class_and_ignored_columns_are_picked_after_a_failed_load(page):
    rows = "".join(f"{'pq'[row % 2]},{row % 2 * 5},u,v,note {row}\n" for row in range(1100))
    upload(page, "notes.csv", 'kind,size,"a,b",c,note\n' + rows)
    expect(page.locator("#upload-error")).to_contain_text("choose another with “Class column”")
    page.get_by_label("Class column").select_option("kind")
    ignored(page, "a,b").check()
    ignored(page, "note").check()
    load_again(page)
    expect(page.locator("#values label")).to_have_text(["size", "c"])
    page.reload()
    expect(page.get_by_label("Class column")).to_have_value("kind")
    ignored(page, "c").check()
    load_again(page)
    expect(page.locator("#values label")).to_have_text(["size"])
    expect(page.locator("#verdict")).to_contain_text("kind:")


def test_the_options_of_serve_stay_with_its_file(serve):
    page = serve(IRIS, "--ignore", "1,Sepal.Width", "--target", "5", "--missing", "-9,none")
    expect(page.get_by_label("Class column")).to_have_value("class")
    ignored(page, "Sepal.Width").uncheck()
    load_again(page)
    expect(page.locator("#values label")).to_have_text(["Sepal.Width", "Petal.Length", "Petal.Width"])
    expect(page.locator("#read-with")).to_contain_text('Ignored columns: "Sepal.Length"; Missing values: "-9,none"')
    upload(page, "other.csv", "Sepal.Length,class,last\n" + "1,a,p\n9,b,q\n" * 4)
    expect(page.locator("#values label")).to_have_text(["Sepal.Length", "class"])
    expect(page.get_by_label("Missing values")).to_have_value("")
    expect(page.locator("#read-with")).to_have_count(0)


def test_an_option_set_for_a_file_reaches_no_other_file_or_tab(page):
    page.get_by_text("Reading options").click()
    page.get_by_label("No header").check()
    upload(page, "bare.csv", "1,a\n9,b\n" * 4)
    expect(page.locator("#values label")).to_have_text(["V1"])
    expect(page.locator("#read-with")).to_contain_text("No header")
    tab = page.context.new_page()
    tab.goto(urljoin(page.url, "/"))
    expect(tab.locator("h1")).to_have_text("weather.symbolic")
    expect(tab.get_by_label("No header")).not_to_be_checked()
    upload(page, "bare.csv", "1,a,p\n9,b,q\n" * 4)
    expect(page.locator("#values label")).to_have_text(["V1", "V2"])
    upload(page, "named.csv", steps("a", "b"))
    expect(page.locator("#values label")).to_have_text(["size"])


@pytest.mark.parametrize("refused", ["", "a,b,c\n1,2,x\n3,y\n4,5,y\n"])
def test_a_refused_file_wipes_neither_the_choices_nor_what_was_typed(serve, refused):
    page = serve(IRIS, "--ignore", "Sepal.Width", "--target", "class", "--missing", "-9")
    retype(page, "Petal.Length", "6")
    ignored(page, "Sepal.Length").check()
    page.get_by_label("Missing values").fill("-9,none")
    upload(page, "refused.csv", refused)
    expect(page.locator("#upload-error")).to_contain_text("refused.csv")
    expect(page.get_by_label("Class column")).to_have_value("class")
    expect(ignored(page, "Sepal.Width")).to_be_checked()
    expect(ignored(page, "Sepal.Length")).to_be_checked()
    expect(page.get_by_label("Missing values")).to_have_value("-9,none")
    expect(field(page, "Petal.Length")).to_have_value("6")
    page.get_by_role("button", name="Back to").click()
    ignored(page, "Petal.Width").check()
    load_again(page)
    expect(page.locator("#values label")).to_have_text(["Sepal.Length", "Petal.Length"])
    expect(field(page, "Petal.Length")).to_have_value("6")
    expect(page.locator("#predicted")).to_have_text("virginica")


def test_an_empty_field_is_no_evidence_and_missing_is_a_choice(serve, tmp_path):
    path = tmp_path / "loans.csv"
    path.write_text("income,job,risk\n" + "5,clerk,good\n" * 30 + ",,bad\n" * 10)
    page = serve(path, "--classifier", "naive-bayes:missing=value")
    verdict = page.locator("#verdict")
    missing = page.get_by_role("button", name="missing")
    expect(verdict).to_have_text("risk: good probability 0.75")
    field(page, "job").select_option(label="(missing)")
    expect(page.locator("#predicted")).to_have_text("bad")
    expect(page.locator(".chart")).to_contain_text("job missing")
    missing.click()
    expect(page.locator(".chart")).to_contain_text("income missing")
    retype(page, "income", "5")
    expect(missing).to_have_attribute("aria-pressed", "false")
    expect(page.locator(".chart")).to_contain_text("income = 5")
    missing.click()
    expect(field(page, "income")).to_have_value("")
    page.get_by_role("button", name="Set all to unknown").click()
    expect(verdict).to_have_text("risk: good probability 0.75")


def test_the_threshold_is_beside_the_verdict_and_a_note_beside_a_value_out_of_range(serve, tmp_path):
    data = tmp_path / "ages.csv"
    model = tmp_path / "model.json"
    data.write_text("age,y\n" + "20,a\n25,a\n28,a\n32,b\n40,b\n" * 8)
    subprocess.run([RUNNER, "train", data, "--model", model, "--positive", "b", "--threshold", "0.2"], check=True)
    page = serve(model)
    expect(page.locator("#predicted")).to_have_text("b")
    expect(page.locator("#verdict")).to_contain_text("b has 0.4, which reaches its threshold of 0.2")
    retype(page, "age", "2")
    expect(page.locator("#verdict")).to_contain_text("is below its threshold of 0.2")
    expect(field(page, "age")).to_have_accessible_description("2 is outside the training range, 20 to 40")
    page.keyboard.type("0")
    expect(field(page, "age")).to_have_accessible_description("")


def test_all_warnings_are_shown_at_the_top_and_name_the_controls(page):
    rows = [[f"id{column}" for column in range(14)] + ["class"]]
    rows += [[f"r{row}c{column}" for column in range(14)] + ["ab"[row % 2]] for row in range(40)]
    page.locator("#file").scroll_into_view_if_needed()
    page.mouse.wheel(0, 5000)
    upload(page, "ids.csv", "".join(",".join(row) + "\n" for row in rows))
    expect(page.locator(".warning", has_text="“Columns to use”")).to_have_count(14)
    expect(page.locator("header")).to_contain_text(f"{page.locator('.warning').count()} warnings")
    expect(page.locator("header")).not_to_contain_text("--use")
    expect(page.locator("h1")).to_be_in_viewport()


@pytest.mark.parametrize("size", [{"width": 1280, "height": 720}, {"width": 360, "height": 640}])
def test_on_sixty_columns_the_verdict_and_errors_stay_in_sight(page, size):
    page.set_viewport_size(size)
    upload(page, "wide.csv", wide(60))
    retype(page, "c59", "21")
    expect(page.locator("#predicted")).to_have_text("c")
    expect(page.locator("#classes td.words").first).to_have_text("c")
    for distance in [-1500, 20000]:
        page.mouse.wheel(0, distance)
        expect(field(page, "c59" if distance < 0 else "c30")).not_to_be_in_viewport()
        expect(page.locator("#predicted")).to_be_in_viewport(ratio=1)
    for column in ["c2", "c40"]:
        retype(page, column, "x")
        expect(page.locator(f"[data-column={column}] + .error")).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#value-error")).to_contain_text("c2, c40")
    expect(page.locator("#value-error")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]


def test_classes_are_sorted_and_a_tie_is_no_decision(serve):
    page = serve(IRIS)
    # Iris has 50 rows of each species.
    expect(page.locator("#predicted")).to_have_text("a tie (setosa, versicolor, virginica)")
    retype(page, "Petal.Length", "6")
    expect(page.locator("#predicted")).to_have_text("virginica")
    expect(page.locator("#classes td.words")).to_have_text(["virginica", "versicolor", "setosa"])


def test_a_file_that_was_mended_on_disk_is_asked_for_again(page, tmp_path):
    path = tmp_path / "mended.csv"
    path.write_text("a,b,class\n1,2,x\n3,y\n4,5,y\n")
    os.utime(path, (1e9, 1e9))
    page.set_input_files("#file", path)
    expect(page.locator("#upload-error")).to_contain_text("mended.csv:3")
    path.write_text(steps("a", "b"))
    load_again(page)
    expect(page.locator("#upload-error")).to_contain_text("mended.csv has changed")
    with page.expect_file_chooser() as chooser:
        page.click("#file")
    chooser.value.set_files(path)
    expect(page.locator("h1")).to_have_text("mended")


def test_the_first_click_on_a_product_opens_it(serve):
    page = serve(IRIS, "--classifier", "kdb-ensemble")
    product = page.locator("#answer details").first
    expect(product).to_be_visible()
    retype(page, "Petal.Length", "1.4")
    expect(page.locator(".chart")).to_contain_text("1.4")
    held = []
    page.route("**/answer*", lambda route: held.append(route))
    page.keyboard.type("5")
    product.locator("summary").hover()
    page.mouse.down()
    # The answer arrives in the middle of the click.
    with page.expect_request_finished():
        held[0].continue_()
    page.mouse.up()
    expect(page.locator(".chart")).to_contain_text("1.45")
    expect(product).to_have_attribute("open", "")


def test_a_model_that_learnt_nothing_is_warned_of(serve):
    page = serve()
    # Each size has both classes equally often, so no cut can help.
    upload(page, "flat.csv", "size,class\n" + "1,a\n1,b\n2,a\n2,b\n" * 5)
    expect(page.locator("h1")).to_have_text("flat")
    expect(page.locator(".warning")).to_have_count(1)
