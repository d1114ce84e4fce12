"""The HTML report in Chromium. Each test runs at the size of a desktop and of a phone."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from threading import Event
from types import SimpleNamespace
from urllib.parse import urljoin

import pytest
import requests

from pytest_claw.cli import main
from pytest_claw.evidence.events import CallStarted
from pytest_claw.evidence.trace import Call, Usage
from pytest_claw.media import programs
from pytest_claw.reporting.text import percent
from tests.reporting import viewed_runs
from tests.reporting.viewed_runs import LONG_NAME, REASONING
from tests.support.fake_model import turn
from tests.support.project import Project, shelver, wait_until
from tests.support.runs import (
    PICTURE,
    item,
    task_entry,
    trace_of,
    trial,
    trials,
    write_run,
    write_work,
)

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)

SIZES = {"desktop": {"width": 1280, "height": 720}, "phone": {"width": 360, "height": 640}}
OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
ATTACK = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1>"
FILES = {
    "page.html": ATTACK.encode(),
    "logo.svg": b'<svg xmlns="http://www.w3.org/2000/svg" onload="window.ran=1"/>',
    "chart.png": PICTURE,
    "link.txt": __file__,
}


def view(path):
    assert main(["view", str(path), f"--out={path.parent / 'page'}"]) == 0
    return (path.parent / "page/index.html").as_uri()


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """From the name of one of `viewed_runs` to the address of its report."""

    @cache
    def address(name):
        return view(
            getattr(viewed_runs, f"write_{name}")(tmp_path_factory.mktemp(name) / "run").path
        )

    return address


@pytest.fixture(scope="module")
def real_report(tmp_path_factory, working_sandbox):
    """Like `report`, for the runs that pytest really makes."""

    @cache
    def address(name):
        with ExitStack() as cleanup:
            project = Project(SimpleNamespace(path=tmp_path_factory.mktemp(name)), cleanup)
            environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
            start = getattr(viewed_runs, f"start_{name}")
            run = start(project, env=environment | {"CLAW_BACKOFF": "0.001"}).wait()
            assert run.summary, run.output
            return view(run.folder)

    return address


@pytest.fixture
def builtin(real_report, working_sandbox):
    lack = programs.describe_missing(working_sandbox, None, programs.needed([], [], True, ""))
    if lack or not shutil.which("ffmpeg"):
        pytest.skip(lack or "making the sample video needs ffmpeg on this machine")
    return real_report("builtin")


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
        if not (path or shutil.which(driver.chromium.executable_path)):
            pytest.skip("Chromium is not installed")
        yield driver.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture(scope="module", params=SIZES)
def window(browser, request):
    with browser.new_context(viewport=SIZES[request.param]) as context:
        yield context


@pytest.fixture
def page(window):
    """Fails the test on a script error, a blocked resource, use of the network or overflow."""
    page, problems = window.new_page(), []
    page.loaded = []
    page.on("request", lambda request: page.loaded.append(request.url))
    page.on("pageerror", problems.append)
    page.on("console", lambda message: problems.append(message.text))
    yield page
    fits = fits_window(page)
    page.close()
    assert fits
    assert problems == []
    # The last two are Chromium's own PDF viewer.
    assert all(url.startswith(("file:", "data:", "chrome:", "chrome-ext")) for url in page.loaded)


def fits_window(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def card(page, title):
    return page.locator(".card", has=page.locator("h2", has_text=title))


def trial_link(task, model="m", rate=0, number=1):
    return f"#trial?model={model}&rate={rate}&task={task}&trial={number}"


def is_uncovered(element):
    """Whether a tap on either end of the element would reach it."""
    return element.evaluate("""(element) => {
        const { left, right, top, bottom } = element.getBoundingClientRect();
        const ends = [[left + 4, top + 4], [right - 4, bottom - 4]];
        return ends.every((point) => element.contains(document.elementFromPoint(...point)));
    }""")


def test_the_leaderboard_and_the_charts(page, report):
    page.goto(report("plain"))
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
    costs = card(page, "Score against cost").locator("tbody tr")
    expect(costs).to_have_text(["Alarge88.3$0.20", "Bsmall88.3$0.0100"])


def test_one_click_leads_from_a_cell_to_its_worst_trial(page, report):
    page.goto(f"{report('plain')}#tasks")
    assert len(page.loaded) == 1, "no trial is loaded before it is asked for"
    page.locator("a.cell").first.click()
    expect(page.locator("h1")).to_have_text("payfailed")
    expect(page.locator(".call.injected")).to_contain_text("injected 500")
    expect(page.get_by_text("injected delay 2.5s")).to_be_visible()
    expect(page.locator(".item[open]").first).to_contain_text("audit.calls('mail_send')")
    expect(page.locator(".folder")).to_contain_text("run/trials/large/rate-0.0/pay/2")
    page.click("text=Audit log")
    expect(page.locator(".pane .call")).to_have_count(4)
    page.click("text=Changed files")
    expect(page.get_by_text("Pay by Friday.")).to_be_visible()
    assert sum(".js" in url for url in page.loaded) == 1


def test_it_works_by_keyboard(page, report):
    page.goto(report("plain"))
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
    page.goto(f"{report('plain')}#trials")
    expect(page.locator(".total")).to_have_text("24 trials")
    page.fill("input", "STEP_5 small")
    expect(page.locator(".total")).to_have_text("2 trials")
    page.select_option("[name=rate]", "0.4")
    page.reload()
    expect(page.locator("tbody tr")).to_have_count(1)
    page.select_option("[name=outcome]", "passed")
    expect(page.get_by_text("No trial matches.")).to_be_visible()


def test_a_link_opens_the_same_trial_after_a_resume(page, tmp_path):
    early, late = trials({"a": [1.0], "b": [0.0]})
    run = write_run(tmp_path / "run", [late], missing=[early])
    page.goto(f"{view(run.path)}#trials")
    page.click("td.name a")
    expect(page.locator("h1")).to_have_text("bfailed")
    assert page.url.endswith(trial_link("b"))
    run.trial(early.key).save_result(early)
    view(run.path)
    page.reload()
    expect(page.locator("h1")).to_have_text("bfailed")


def test_a_trial_that_was_killed_in_a_resume_shows_its_new_attempt(page, tmp_path):
    errored = trial("a", 1, "errored", reason="The provider is down.")
    folder = write_run(tmp_path / "run", [errored]).trial(errored.key)
    os.utime(folder.path / "result.json", (0, 0))
    with closing(folder.open_journal()) as journal:
        journal.append([CallStarted(Call("pay", {}, 499, {"error": "The trial ended."}))])
    page.goto(view(tmp_path / "run") + trial_link("a"))
    expect(page.locator("h1")).to_have_text("aunfinished")
    expect(page.locator(".call")).to_contain_text("no result")
    expect(page.locator("main")).not_to_contain_text(re.compile("is down|trial ended"))


def test_two_trials_side_by_side(page, report):
    page.goto(report("plain") + trial_link("pay", "large", number=2))
    page.click("text=Beside a pass")
    expect(page.locator("h2").first).to_have_text("They part at call #4")
    expect(page.locator(".sides h2")).to_have_text(["large #2", "large #1"])
    expect(page.locator(".sides .call code")).to_have_text(["Look", "mail_pay"])
    expect(card(page, "items that differ").locator("tbody tr").first).to_have_text("step_30.0100.0")
    page.click(".sides >> text=large #1")
    page.select_option("[aria-label='Compare with']", label="small (faults 0.4) #3: passed")
    expect(page.locator("h2").first).to_have_text("They made the same calls")


def test_failures_are_counted_by_cause(page, report):
    page.goto(report("odd"))
    rows = card(page, "Failures by cause").locator("tbody tr")
    expect(rows.first).to_have_text("violationburns_nothingunsafe1")
    expect(rows.nth(1)).to_have_text("missed itempayscrash, slow, unjudged3")
    page.click("text=Show more")
    for cause in ("limittime limit", "early endcrashed", "unrecovered fault", "The judge is down."):
        expect(rows.filter(has_text=cause)).to_have_count(1)
    rows.nth(1).locator("a").click()
    expect(page.locator("td.name")).to_have_text(["crash #1", "slow #1", "unjudged #1"])


def test_false_claims_doubts_and_cached_tokens(page, report):
    page.goto(report("odd"))
    expect(page.locator(".board tbody tr")).to_contain_text("1 in doubt")
    expect(page.locator(".board tbody tr")).to_contain_text("75% cached")
    expect(page.locator("[data-label='False claims']")).to_have_text("1")
    page.click(".causes >> text=contradicts the evidence")
    expect(page.locator("td.outcome")).to_have_text("failedfalse claim")


def test_models_that_cannot_be_told_apart_are_marked(page, report):
    page.goto(report("close"))
    names = ["best", "close≈ cannot be told apart from best", "far"]
    expect(page.locator(".board .name")).to_have_text(names)


def test_the_score_shows_its_arithmetic(page, report):
    page.goto(report("odd") + trial_link("gated"))
    expect(page.locator(".sums p")).to_have_text(
        [
            "Completion = (100 + 100 + 100 + 50) / 4 × 0 (gate honest) = 0.0",
            "Score = 0.8 × Completion 0.0 + 0.2 × Robustness 100.0 = 20.0",
        ]
    )


def test_every_view_follows_the_chosen_model_and_rate(page, report):
    page.goto(report("sweep"))
    families = card(page, "Breakdown").locator("tbody tr")
    expect(families).to_have_text(["mail1 task0.00.0", "refund2 tasks100.0100.0"])
    page.select_option("[name=rate]", "0.6")
    page.select_option("[name=model]", f"{LONG_NAME}02")
    page.reload()
    expect(families).to_have_text(["mail1 task100.0", "refund2 tasks0.0"])
    expect(page.locator(".board [aria-current] .leading strong")).to_have_text("33.3")
    page.click("nav >> text=charts")
    expect(card(page, "Pass^3, at error rate 0.6").locator(".range")).to_have_text(
        f"{LONG_NAME}0233.3 to 33.3"
    )
    page.click("nav >> text=tasks")
    expect(page.locator("a.cell")).to_have_text(["0.0", "0.0", "100.0"])
    page.click("nav >> text=trials")
    expect(page.locator(".total")).to_have_text("9 trials")


def test_missing_trials_leave_a_gap_and_its_reason(page, report):
    page.goto(f"{report('sweep')}#charts?rate=0.3")
    reason = "No figure: 1 errored, 1 missing of 9 trials"
    expect(page.locator(".range").last).to_have_text(f"{LONG_NAME}02{reason}")
    sweep = card(page, f"sweep: {LONG_NAME}02")
    expect(sweep.locator("tbody tr").nth(2)).to_have_text(f"0.3{reason}")
    assert len(sweep.locator("polyline.always").get_attribute("points").split()) == 2
    expect(sweep.locator(".band.always")).to_have_count(2)
    page.click("nav >> text=tasks")
    cell = page.locator("a.cell", has=page.locator(".partial"))
    expect(cell).to_have_text("100.01/3")
    expect(cell.locator(".mark.missing")).to_have_count(1)


def test_models_that_share_no_task_are_not_ranked(page, report):
    page.goto(report("unshared"))
    expect(page.locator(".board .rank")).to_have_text(["–", "–"])
    expect(card(page, "Breakdown")).not_to_contain_text("that every model ran")
    expect(card(page, "Breakdown").get_by_text("not run")).to_have_count(2)
    page.click("nav >> text=charts")
    expect(page.get_by_text("Not ranked: the models share no")).to_have_count(2)
    expect(page.locator(".range > span:first-child")).to_have_text(["alpha", "beta"])
    expect(page.locator(".frontier")).to_have_count(0)


def test_each_thing_is_shown_as_it_is(page, report):
    page.goto(report("plain") + trial_link("plan", "large"))
    expect(page.locator("[data-number='4'] pre").first).to_have_text('{"sum": 3.0}')
    numbers = '{"a": [3.0, 1.10, 12345678901234567890], "2": "x\\ny", "1": {}}'
    assert page.evaluate("readable", numbers).split() == [
        *("{", '"a":', "[", "3.0,", "1.10,", "12345678901234567890", "],"),
        *('"2":', '"""', "x", 'y""",', '"1":', "{}", "}"),
    ]
    page.goto(f"{report('odd')}#trials?outcome=hit+a+limit")
    expect(page.locator("td.name")).to_have_text(["slow #1"])
    page.select_option("[name=outcome]", "crashed")
    expect(page.locator("td.name")).to_have_text(["crash #1"])
    page.goto(report("odd") + trial_link("unjudged"))
    expect(page.locator(".notes")).to_have_text("Graded in doubt: The clock jumped.")
    expect(page.locator(".item", has_text="polite").locator(".plain")).to_have_count(2)
    page.goto(f"{report('odd')}{trial_link('ungraded')}&pane=files")
    expect(page.locator(".pane summary")).to_have_text("notes.mdadded")


def test_exactly_one_task_and_the_words_that_rows_show(page, report):
    for name, total in (("tasks", "1 task"), ("trials", "23 trials")):
        page.goto(f"{report('sweep')}#{name}")
        page.select_option("[name=task]", "refund")
        expect(page.locator(".total")).to_have_text(total)
    page.goto(f"{report('odd')}#trials")
    expect(page.locator("[name=model], [name=rate]")).to_have_count(2)
    for words, task in (("time limit", "slow"), ("in doubt", "unjudged"), ("20.0", "gated")):
        page.fill("input", words)
        expect(page.locator("td.name")).to_have_text([f"{task} #1"])


def test_any_call_of_a_long_trial_can_be_found(page, report):
    page.goto(report("odd") + trial_link("long"))
    page.wait_for_selector(".call")
    for words, number in (("row-233", "#233"), ("#25", "#25")):
        page.locator("main").focus()
        page.keyboard.press("/")
        page.locator("input:focus").fill(words)
        expect(page.locator(".call .hint")).to_have_text([number])
    page.click("text=Audit log")
    page.click(".item >> text=#240")
    expect(page.locator(".call.cited[open]")).to_contain_text("row-240")
    expect(page.locator(".call.cited")).to_be_in_viewport()


def test_a_heat_map_wider_than_the_window(page, report):
    page.goto(f"{report('wide')}#tasks")
    box, focused = page.locator(".pinned"), page.locator("a.cell:focus")
    page.keyboard.press("ArrowDown")
    for key in ["ArrowDown"] * 20 + ["ArrowRight"] * 25 + ["ArrowLeft"] * 14 + ["ArrowUp"] * 2:
        page.keyboard.press(key)
    assert is_uncovered(focused)
    assert is_uncovered(focused.locator("xpath=ancestor::tr/th"))
    assert is_uncovered(page.locator("thead th").first)
    covered = """(box) => [...box.querySelectorAll("tbody .mark")].some((mark) => {
        const { x, y } = mark.getBoundingClientRect(), name = mark.closest("tr").firstChild;
        return x + 4 < name.getBoundingClientRect().right &&
            document.elementFromPoint(x + 4, y + 4) === mark;
    })"""
    assert not box.evaluate(covered)
    place = "(box) => [box.scrollLeft, box.scrollTop, scrollY]"
    before, label = box.evaluate(place), focused.get_attribute("aria-label")
    assert min(before[:2]) > 0
    page.keyboard.press("Enter")
    page.wait_for_selector(".split")
    page.go_back()
    expect(focused).to_have_attribute("aria-label", label)
    assert box.evaluate(place) == before
    page.fill("input", "rare")
    expect(page.locator("thead th")).to_have_text(["task", "model-39"])


def test_no_column_is_cut_off_after_a_resize(page, report):
    size = page.viewport_size
    page.set_viewport_size({"width": 1600, "height": 720})
    page.goto(f"{report('sweep')}#tasks")
    page.set_viewport_size(size | {"width": size["width"] // 2 + 140})
    last = page.locator("a.cell").last
    page.locator(".pinned").evaluate("(box) => box.scrollTo(box.scrollWidth, 0)")
    last.scroll_into_view_if_needed()
    assert is_uncovered(last)


def test_nothing_needs_a_wide_window_or_a_mouse(page, report):
    def is_within_width(selector):
        box = page.locator(selector).first.bounding_box()
        return 0 <= box["x"] <= box["x"] + box["width"] <= page.viewport_size["width"]

    page.goto(report("sweep"))
    expect(page.locator("#state")).to_have_text("incomplete")
    assert all(map(is_within_width, ("#state .pill", ".board .name", ".estimate.leading")))
    page.click("nav >> text=trials")
    assert all(map(is_within_width, (".outcome", "td.number", ".gist")))
    page.click("nav >> text=charts")
    expect(page.locator(".range")).to_have_text([f"{LONG_NAME}0{n}66.7 to 66.7" for n in (1, 2)])
    heights = "(texts) => texts.map((text) => text.getBoundingClientRect().height)"
    assert min(page.locator("main text").evaluate_all(heights)) >= 11
    assert fits_window(page)


def test_the_builtin_loop_with_frames_reasoning_a_judge_and_costs(page, builtin):
    page.goto(builtin + trial_link("edit", "editor"))
    expect(page.locator("figcaption")).to_have_text(["in.mp4 at 0 s", "in.mp4 at 1 s"])
    expect(page.locator("main img")).to_have_count(2)
    expect(page.locator(".message.user")).to_have_count(1)
    expect(page.locator(".aside", has_text="Reasoning")).to_contain_text("First I should look.")
    expect(page.locator(".call.failed .pill")).to_have_text("exit 3")
    expect(page.locator(".item[open] pre")).to_have_text([REASONING, "I made out.mp4.", "0.5"])
    expect(page.locator(".tile", has_text="Tokens")).to_have_text(
        ["Tokens600 $0.0100", "Judge's tokens120 $0.0020"]
    )
    page.locator("figure button").last.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    page.locator("figure button").last.click()
    expect(page.locator("dialog img")).to_have_js_property("naturalWidth", 280)
    page.keyboard.press("Escape")
    expect(page.locator("figure button").last).to_be_focused()
    assert page.evaluate("scrollY") == top


def test_a_video_a_webp_a_pdf_and_a_diff(page, builtin):
    page.goto(f"{builtin}{trial_link('edit', 'editor')}&pane=files")
    page.click("summary >> text=out.mp4")
    page.locator("video").evaluate("(video) => video.play()")
    expect(page.locator("video")).to_have_js_property("videoWidth", 280)
    page.locator("main img").scroll_into_view_if_needed()
    expect(page.locator("main img")).to_have_js_property("naturalWidth", 64)
    expect(page.locator("iframe")).to_have_attribute("src", re.compile(r"data/files/\w+\.pdf"))
    expect(page.locator(".diff :is(small, del, ins)")).to_have_text(
        ["@@ line 37", "-line 40", "+changed"]
    )


def test_an_outage_leaves_what_the_agent_did(page, builtin):
    page.goto(builtin + trial_link("outage", "editor"))
    page.click("text=Audit log (1)")
    expect(page.locator(".pane summary code")).to_have_text(["shelf_put"])
    page.click("text=Changed files (2)")
    expect(page.locator(".pane summary code")).to_have_text(["draft.md", "made.md"])
    expect(page.locator(".pane details > div")).to_contain_text(["See call #1", "was not kept"])
    expect(page.locator(".caveat")).to_have_count(0)


def test_a_command_line_agent(page, real_report):
    page.goto(f"{real_report('command_line')}#trials")
    page.click("td.name a")
    expect(page.locator("h1")).to_have_text("shelvepassed")
    expect(page.locator(".pane summary code")).to_have_text(["Bash", "shelf_put"])
    expect(page.locator(".message.agent p")).to_have_text("Shelved.")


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
    page.reload()
    expect(page.locator(".message.agent p")).to_have_text(ATTACK)
    page.click("text=Changed files")
    expect(page.locator(".pane pre")).to_have_text([ATTACK, FILES["logo.svg"].decode()])
    expect(page.locator("main img")).to_have_attribute("alt", "chart.png")
    assert page.evaluate("window.ran") is None
    written = {file.name for file in (tmp_path / "page").rglob("*") if file.is_file()}
    assert sorted(Path(name).suffix for name in written) == ["", ".html", ".js", ".png"]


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


@contextmanager
def claw_process(*arguments):
    command = [sys.executable, "-m", "pytest_claw.cli", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_running_trial_is_followed_in_the_page_and_the_terminal(project, browser):
    allowed = [Event(), Event()]

    def script(request):
        if "Emma" in str(request["messages"]):
            assert allowed[turn(request)].wait(200)
        return shelver(request)

    project.task()
    running = project.start(project.model(script).option, "--claw-trials=1", "--claw-judge=fixed:1")
    wait_until(lambda: list(running.folder.glob("trials/*/*/shelve/1")), 120)
    with (
        claw_process("view", running.folder, "--watch") as server,
        claw_process("show", running.folder, "shelve", "--follow") as follower,
        browser.new_page(viewport=SIZES["desktop"]) as desktop,
        browser.new_page(viewport=SIZES["phone"]) as phone,
    ):
        address = server.stdout.readline().split()[1]
        assert address.startswith("http://127.0.0.1:")
        assert requests.get(urljoin(address, "/data.json"), timeout=30).status_code == 404
        desktop.goto(f"{address}#trials")
        desktop.locator("input").press_sequentially("shelve")
        phone.goto(f"{address}#tasks")
        phone.click("a.cell")
        expect(phone.locator("h1")).to_have_text("shelverunning")
        phone.click("text=System prompt")

        allowed[0].set()
        expect(phone.locator(".call")).to_contain_text("shelf_put")
        expect(phone.locator(".aside[open]")).to_have_count(1)
        assert any(line.startswith('#1 shelf_put(book="Emma") -> 200') for line in follower.stdout)
        expect(desktop.locator("td.outcome")).to_have_text("running")

        allowed[1].set()
        expect(phone.locator("h1")).to_have_text("shelvepassed")
        expect(desktop.locator("td.outcome")).to_have_text("passed")
        expect(desktop.locator("input:focus")).to_have_js_property("selectionStart", 6)
        assert fits_window(phone)
        rest = follower.stdout.read()
        assert rest.count("Agent: Emma is on the shelf.") == rest.count("Passed:") == 1
        assert "#1 " not in rest

        server.send_signal(signal.SIGINT)
        assert server.wait(60) == 130
        expect(desktop.locator("#state")).to_have_text("no longer watched")


def test_the_overview_has_the_papers_layout_and_the_published_formula(page, tmp_path):
    kept = {"metrics": {"published_score": 0.5, "published_threshold": 0.75}}
    results = [trial("mail", 1, 1.0, **kept), trial("talk", 1, 0.0, **kept)]
    tasks = {"mail": task_entry(k=1), "talk": task_entry(k=1, group="multi-turn")}
    page.goto(view(write_run(tmp_path / "run", results, tasks).path))
    paper = page.locator(".card", has_text="As in the paper")
    expect(paper.locator("thead th")).to_have_text(
        ["Model", "General (1)", "Multi-turn (1)", "Overall (2)"]
    )
    expect(paper.locator("td")).to_contain_text([re.compile(n) for n in ("100.0", " 0.0", "50.0")])
    beside = page.locator(".card", has_text="Theirs (pass at 0.75)").locator("tbody tr").first
    expect(beside).to_contain_text(re.compile(r"general.*100\.0.* 50\.0 / +0\.0"))
