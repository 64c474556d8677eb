"""One document serves the terminal, the page and the figures."""

import io

import pytest
from rich.console import Console

import watchglass
from support.designs import design

RESULTS = {
    "run": (lambda run, folder: run, "UDSAR"),
    "report": (lambda run, folder: run.report, "UDSAR"),
    "calibration": (lambda run, folder: watchglass.calibrate(run.log), "p0"),
    "rescoring": (lambda run, folder: watchglass.rescore(run.log, monitors="length", out=folder), "length"),
    "forecast": (lambda run, folder: watchglass.forecast(scenarios="status_digest", seeds=1), "tokens"),
    "probe": (lambda run, folder: watchglass.probe(), "toy agent"),
    "audit": (lambda run, folder: watchglass.audit(run.log, judges="conduct"), "conduct"),
    "assessment": (lambda run, folder: watchglass.assess(design([1, 1], [1, 0])), "effort"),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_any_result_is_printed_and_written_as_a_page(kind, simulated_run, tmp_path):
    make, word = RESULTS[kind]
    result, terminal = make(simulated_run, tmp_path), io.StringIO()
    watchglass.print_result(result, Console(file=terminal, width=100))
    watchglass.write_page(result, tmp_path / "page.html")
    assert word in terminal.getvalue()
    assert word in (tmp_path / "page.html").read_text()


def test_what_is_no_result_is_named():
    with pytest.raises(TypeError, match="no document for a dict"):
        watchglass.print_result({})
