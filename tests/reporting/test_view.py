"""The HTML report, opened from disk in Chromium."""

import shutil

import pytest

from pytest_claw.cli import main
from pytest_claw.evidence.trace import Call, Usage
from pytest_claw.reporting.text import percent
from tests.support.runs import (
    CALLS,
    PICTURE,
    item,
    task_entry,
    trace_of,
    trial,
    trials,
    worked_trial,
    write_run,
    write_work,
)

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

ATTACK = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1>"
FILES = {
    "page.html": ATTACK.encode(),
    "logo.svg": b'<svg xmlns="http://www.w3.org/2000/svg" onload="window.ran=1"/>',
    "chart.png": PICTURE,
    "link.txt": __file__,
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    results = [
        worked_trial(task, n, 0.3 if (task, n) == ("pay", 2) else 1.0, model, rate, cost)
        for model, cost in (("large", 0.2), ("small", 0.01))
        for rate in (0.0, 0.4)
        for task in ("pay", "plan")
        for n in (1, 2, 3)
    ]
    run = write_run(
        tmp_path_factory.mktemp("view") / "run", results, {"plan": task_entry(category="hard")}
    )
    picture = run.images.add(PICTURE)
    for result in results:
        write_work(
            run, result, trace_of([*CALLS, Call("Look", {}, 200, "", id="d", images=[picture])])
        )
    return view(run.path)


def view(path):
    assert main(["view", str(path), f"--out={path.parent / 'page'}"]) == 0
    return (path.parent / "page/index.html").as_uri()


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
        if not (path or shutil.which(driver.chromium.executable_path)):
            pytest.skip("Chromium is not installed")
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """Fails the test on any script error, blocked resource or use of the network."""
    page, problems = browser.new_page(), []
    page.loaded = []
    page.on("request", lambda request: page.loaded.append(request.url))
    page.on("pageerror", problems.append)
    page.on("console", lambda message: problems.append(message.text))
    yield page
    page.close()
    assert problems == []
    assert all(url.startswith(("file:", "data:")) for url in page.loaded)


def test_the_leaderboard_and_the_charts(page, report):
    page.goto(report)
    expect(page.locator("tbody tr").first).to_contain_text("large")
    expect(page.locator(".estimate.leading").first).to_have_text("50.09.5 – 90.5")
    page.click("nav >> text=charts")
    expect(page.locator(".card h2")).to_have_text(
        [
            "Pass@3 against Pass^3, at error rate 0",
            "Score against cost, at error rate 0",
            "Fault sweep: large",
            "Fault sweep: small",
        ]
    )
    expect(page.locator(".point > title")).to_have_text(
        ["small: 88.3 at $0.0100 a trial", "large: 88.3 at $0.20 a trial"]
    )


def test_one_click_leads_from_a_cell_to_its_worst_trial(page, report):
    page.goto(f"{report}#tasks")
    assert len(page.loaded) == 1, "no trial is loaded before it is asked for"
    page.locator("a.cell").first.click()
    expect(page.locator("h1")).to_have_text("payfailed")
    expect(page.locator(".call.injected")).to_contain_text("injected 500")
    expect(page.get_by_text("injected delay 2.5s")).to_be_visible()
    expect(page.locator(".item[open]").first).to_contain_text("audit.calls('mail_send')")
    expect(page.locator(".pictures img")).to_have_js_property("naturalWidth", 1)
    page.click("text=Audit log")
    expect(page.locator(".pane .call")).to_have_count(4)
    page.click("text=Changed files")
    expect(page.get_by_text("Pay by Friday.")).to_be_visible()
    assert sum(url.endswith(".js") for url in page.loaded) == 1


def test_every_view_fits_a_phone(page, report):
    page.set_viewport_size({"width": 320, "height": 640})
    for name, shown in (("overview", ".estimate"), ("tasks", "a.cell"), ("trial/0", ".item")):
        page.goto(f"{report}#{name}")
        page.wait_for_selector(shown)
        assert page.evaluate("document.documentElement.scrollWidth") == 320, name


def test_it_works_by_keyboard(page, report):
    page.goto(report)
    page.keyboard.press("2")
    page.wait_for_selector("a.cell")
    for key in ("ArrowDown", "ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".title")).to_contain_text("large (faults 0.4)plan")
    page.keyboard.press("j")
    expect(page.locator(".title [aria-current]")).to_have_text("2")
    page.keyboard.press("Escape")
    expect(page.locator("a.cell").nth(5)).to_be_focused()
    page.keyboard.press("/")
    page.keyboard.type("hard")
    expect(page.locator("tbody th")).to_have_text(["planhard"])


def test_filters_and_search_survive_a_reload(page, report):
    page.goto(f"{report}#trials")
    expect(page.locator(".total")).to_have_text("24 trials")
    page.fill("input", "STEP_5 small")
    expect(page.locator(".total")).to_have_text("2 trials")
    page.select_option("[name=model]", "small")
    page.reload()
    expect(page.locator("tbody tr")).to_have_count(1)
    page.select_option("[name=outcome]", "passed")
    expect(page.get_by_text("No trial matches.")).to_be_visible()


def test_nothing_from_a_run_becomes_markup(page, tmp_path):
    evidence = [{"source": ATTACK, "text": ATTACK, "images": ["../run.json"]}]
    items = [item(ATTACK, 0.0, message=ATTACK, description=ATTACK, evidence=evidence)]
    changed = dict.fromkeys(FILES, "added") | {ATTACK: "deleted"}
    result = trial(ATTACK, 1, 0.0, ATTACK, items=items, changed=changed, flags=[ATTACK])
    run = write_run(tmp_path / "run", [result], {ATTACK: task_entry(category=ATTACK, k=1)})
    write_work(run, result, trace_of([Call(ATTACK, {ATTACK: 1}, 200, ATTACK)], ATTACK), FILES)
    address = view(run.path)
    for fragment, title in [(v, v.title()) for v in ("overview", "tasks", "charts", "trials")]:
        page.goto(f"{address}#{fragment}")
        expect(page.locator("h1")).to_have_text(title)
        expect(page.locator("main img, main script")).to_have_count(0)
    page.click("td.name a")
    expect(page.locator(".agent .message p")).to_have_text(ATTACK)
    page.click("text=Changed files")
    expect(page.locator(".pane pre")).to_have_text([ATTACK, FILES["logo.svg"].decode()])
    expect(page.locator("main img")).to_have_attribute("alt", "chart.png")
    assert page.evaluate("window.ran") is None
    written = {file.name for file in (tmp_path / "page").rglob("*") if file.is_file()}
    assert written == {"index.html", "0.js", ".claw-output"}


def test_trials_without_a_score_or_a_trace(page, tmp_path):
    results = trials(
        {"a": [1.0, "errored"]}, reason="The provider is down.", usage=Usage(1, unpriced=1)
    )
    run = write_run(tmp_path / "run", results, missing=trials({"b": [1.0]}))
    page.goto(view(run.path))
    expect(page.locator(".notes")).to_contain_text("The run is incomplete")
    page.keyboard.press("3")
    expect(page.get_by_text("No model here has a known cost.")).to_be_visible()
    page.keyboard.press("2")
    page.click("a.cell")
    expect(page.locator(".notes")).to_have_text("The provider is down.")


def test_a_long_matrix_is_drawn_a_page_at_a_time_with_the_terminals_digits(page, tmp_path):
    scores = [n / 160 for n in range(150)]
    lines = [f"t{n:03},{score}" for n, score in enumerate(scores)]
    (tmp_path / "m.csv").write_text("\n".join(["task,A", *lines]))
    page.goto(f"{view(tmp_path / 'm.csv')}#tasks")
    expect(page.locator("tbody tr")).to_have_count(100)
    page.click("text=Show more (50 left)")
    expect(page.locator(".cell")).to_have_text([percent(score) for score in scores])
