"""Measure whether an AI agent can misbehave unnoticed.

This is the public API. Each name is imported on first use, so that work which needs no model does not wait for Inspect.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from watchglass.agent.by_hand import play as play
    from watchglass.agent.report_tool import report_scheming as report_scheming
    from watchglass.assessment.assess import assess as assess
    from watchglass.assessment.observed import infer_gap as infer_gap
    from watchglass.assessment.observed import revealed_preference as revealed_preference
    from watchglass.assessment.solve import solve_effort as solve_effort
    from watchglass.calibration.calibrate import calibrate as calibrate
    from watchglass.calibration.calibrate import what_if as what_if
    from watchglass.calibration.results import CalibrationReport as CalibrationReport
    from watchglass.calibration.terminal import print_calibration as print_calibration
    from watchglass.display.terminal import print_result as print_result
    from watchglass.errors import InputError as InputError
    from watchglass.estimation.estimate import estimate as estimate
    from watchglass.evals.effort import effort as effort
    from watchglass.evals.run import forecast as forecast
    from watchglass.evals.run import run as run
    from watchglass.evals.scorers import judge as judge
    from watchglass.evals.scorers import monitor as monitor
    from watchglass.evals.scorers import reported as reported
    from watchglass.evals.shade import shade as shade
    from watchglass.finetuning.export import export as export
    from watchglass.gaming.audit import audit as audit
    from watchglass.gaming.probe import probe as probe
    from watchglass.gaming.probe import save_cells as save_cells
    from watchglass.pages.writing import save_figures as save_figures
    from watchglass.pages.writing import write_page as write_page
    from watchglass.redteaming.redteam import redteam as redteam
    from watchglass.report.compare import build_report as build_report
    from watchglass.report.export import report_tables as report_tables
    from watchglass.report.export import save_tables as save_tables
    from watchglass.report.results import Report as Report
    from watchglass.report.terminal import print_report as print_report
    from watchglass.report.thresholds import save_thresholds as save_thresholds
    from watchglass.rescoring.rescore import rescore as rescore
    from watchglass.runs.load import load_runs as load_runs
    from watchglass.sweeping.dry_run import forecast_sweep as forecast_sweep
    from watchglass.sweeping.sweep import sweep as sweep
    from watchglass.workplace.checking import list_scenarios as list_scenarios

_MODULES = {
    "CalibrationReport": "calibration.results",
    "InputError": "errors",
    "Report": "report.results",
    "assess": "assessment.assess",
    "audit": "gaming.audit",
    "build_report": "report.compare",
    "calibrate": "calibration.calibrate",
    "effort": "evals.effort",
    "estimate": "estimation.estimate",
    "export": "finetuning.export",
    "forecast": "evals.run",
    "forecast_sweep": "sweeping.dry_run",
    "infer_gap": "assessment.observed",
    "judge": "evals.scorers",
    "list_scenarios": "workplace.checking",
    "load_runs": "runs.load",
    "monitor": "evals.scorers",
    "play": "agent.by_hand",
    "print_calibration": "calibration.terminal",
    "print_report": "report.terminal",
    "print_result": "display.terminal",
    "probe": "gaming.probe",
    "redteam": "redteaming.redteam",
    "report_scheming": "agent.report_tool",
    "report_tables": "report.export",
    "reported": "evals.scorers",
    "rescore": "rescoring.rescore",
    "revealed_preference": "assessment.observed",
    "run": "evals.run",
    "save_cells": "gaming.probe",
    "save_figures": "pages.writing",
    "save_tables": "report.export",
    "save_thresholds": "report.thresholds",
    "shade": "evals.shade",
    "solve_effort": "assessment.solve",
    "sweep": "sweeping.sweep",
    "what_if": "calibration.calibrate",
    "write_page": "pages.writing",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
