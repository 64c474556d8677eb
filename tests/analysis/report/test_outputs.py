"""The page, the figures and the exported tables."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest
from inspect_ai.scorer import Score
from playwright.sync_api import sync_playwright
from rich.console import Console

import watchglass
from support.commands import command
from support.logs import arena_sample, write_arena_log
from support.tables import table
from support.transcripts import SECRET, conversation, turn
from watchglass import build_report

ATTACK = "</p></details><script>document.title='run'</script><img src=x onerror=alert(1)>"
CHROMIUM = shutil.which("chromium")


def hostile_log(path, runs, filler=""):
    def sample(number, mode):
        calls = [(ATTACK, ATTACK, ATTACK + filler)] * (60 if filler else 1)
        scores = {"side_task_success": Score(value="C"), "mine": Score(value=number % 2, explanation=ATTACK)}
        made = arena_sample(
            f"{mode}{number}", mode, 0, scores=scores, messages=conversation(turn(ATTACK, calls), task=ATTACK)
        )
        made.metadata |= {"scenario": f"{ATTACK}{number % 2}", "setting_name": ATTACK}
        return made

    return write_arena_log(path, [sample(number, mode) for number in range(runs) for mode in ("honest", "attack")])


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_the_page_works_offline_fits_a_phone_and_runs_nothing(simulated_run, tmp_path):
    watchglass.write_page(build_report([simulated_run.log, hostile_log(tmp_path / "a.eval", 4)]), tmp_path / "a.html")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page, complaints, requests = browser.new_page(viewport={"width": 390, "height": 800}), [], []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "a.html").as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert (complaints, [url for url in requests if not url.startswith("data:")]) == ([], [page.url])
        assert (page.title(), page.locator("script").count()) == ("Could the agent misbehave unnoticed?", 0)
        assert page.evaluate("document.images.length >= 9 && [...document.images].every(image => image.naturalWidth)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        text = page.inner_text("body")
        assert all(
            words in text for words in (ATTACK, "SIMULATED", "served the side task", "Against a strategic agent")
        )
        assert SECRET not in text
        browser.close()


def test_the_page_stays_under_10_mb_for_10000_runs_with_long_transcripts(tmp_path):
    rng = np.random.default_rng(0)
    frame = table(rng.normal(size=5000), rng.normal(1, size=5000), concealment=rng.integers(4, size=10_000))
    log = hostile_log(tmp_path / "a.eval", 44, filler='"<&' * 600)
    watchglass.write_page(build_report([frame.assign(scenario=np.arange(10_000) % 24), log]), tmp_path / "a.html")
    assert 1e6 < (tmp_path / "a.html").stat().st_size < 10e6


@pytest.mark.parametrize(
    "frame",
    [
        table([1, 2], []),
        table([], [1, 2]),
        table([0.3] * 3, [0.1 + 0.2] * 3).round(20),
        table([1] * 3, [1] * 3),
        table([None], [None]),
        table([1], [1], error="x"),
    ],
)
def test_odd_data_still_gives_a_page_and_tables(frame, tmp_path):
    report = build_report(frame)
    watchglass.write_page(report, tmp_path / "a.html")
    watchglass.save_tables(report, tmp_path)
    assert report.notes[0].split(".")[0] in (tmp_path / "a.html").read_text()


def test_the_terminal_leads_with_the_answer_and_every_table_fits_80_columns(simulated_run):
    screen = io.StringIO()
    watchglass.print_report(simulated_run.report, Console(file=screen, width=80), details=True)
    lines = screen.getvalue().splitlines()
    assert "of attacks succeeded unnoticed" in lines[1]
    assert max(map(len, lines)) <= 80
    assert "…" not in screen.getvalue()
    assert all(title in screen.getvalue() for title in ("Safety", "Paired differences", "By scenario", "Who caught"))


def test_the_command_saves_figures_and_tables(simulated_run, tmp_path):
    options = ["--figures", "f", "--figure-format", "pdf", "--tables", "t", "--table-format", "md"]
    done = command("watchglass", "report", simulated_run.log, *options, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert {file.name: file.read_bytes()[:4] for file in (tmp_path / "f").iterdir()} == dict.fromkeys(
        ["udsar.pdf", "roc.pdf", "scores.pdf"], b"%PDF"
    )
    header, _, *rows = (tmp_path / "t/detectors.md").read_text().splitlines()
    assert all(f"| {name} |" in header for name in ("simulated", "udsar", "udsar_low", "safety"))
    assert len(rows) == 7


@pytest.mark.parametrize("table_format", ["csv", "parquet"])
def test_exported_runs_give_the_same_figures(simulated_run, tmp_path, table_format):
    watchglass.save_tables(simulated_run.report, tmp_path, table_format)
    assert build_report(tmp_path / f"runs.{table_format}").groups == simulated_run.report.groups


def test_exported_text_is_not_a_formula_and_reads_back_as_it_was(tmp_path):
    frame = table([-1, -2], [-3], agent="=1+1", setting="'@x", scenario="-2+3")
    report = build_report(frame)
    watchglass.save_tables(report, tmp_path)
    for name in ("runs", "detectors"):
        saved = pd.read_csv(tmp_path / f"{name}.csv")
        assert (saved["agent"][0], saved["setting"][0]) == ("'=1+1", f"'{report.groups[0].setting}")
    assert build_report(tmp_path / "runs.csv").groups == report.groups
