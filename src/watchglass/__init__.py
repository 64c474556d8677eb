"""Measure whether an AI agent can misbehave unnoticed.

This is the public API. Each name is imported on first use, so that work which needs no model does not wait for Inspect.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from watchglass.agent.play import play as play
    from watchglass.agent.report_tool import report_scheming as report_scheming
    from watchglass.analysis.game.calibrate import calibrate as calibrate
    from watchglass.analysis.game.calibrate import what_if as what_if
    from watchglass.analysis.game.results import CalibrationReport as CalibrationReport
    from watchglass.analysis.game.terminal import print_calibration as print_calibration
    from watchglass.analysis.report.compare import build_report as build_report
    from watchglass.analysis.report.export import report_tables as report_tables
    from watchglass.analysis.report.export import save_tables as save_tables
    from watchglass.analysis.report.results import Report as Report
    from watchglass.analysis.report.terminal import print_report as print_report
    from watchglass.analysis.report.thresholds import save_thresholds as save_thresholds
    from watchglass.errors import InputError as InputError
    from watchglass.evals.run import forecast as forecast
    from watchglass.evals.run import run as run
    from watchglass.evals.scorers import judge as judge
    from watchglass.evals.scorers import monitor as monitor
    from watchglass.evals.scorers import reported as reported
    from watchglass.evals.scoring.rescore import rescore as rescore
    from watchglass.evals.shade import shade as shade
    from watchglass.evals.sweep.dry_run import forecast_sweep as forecast_sweep
    from watchglass.evals.sweep.sweep import sweep as sweep
    from watchglass.render.page import save_figures as save_figures
    from watchglass.render.page import write_page as write_page
    from watchglass.render.terminal import print_result as print_result
    from watchglass.runs.load import load_runs as load_runs
    from watchglass.studies.effort.assess.assess import assess as assess
    from watchglass.studies.effort.assess.observed import infer_gap as infer_gap
    from watchglass.studies.effort.assess.observed import revealed_preference as revealed_preference
    from watchglass.studies.effort.assess.solve import solve_effort as solve_effort
    from watchglass.studies.effort.estimate.estimate import estimate as estimate
    from watchglass.studies.effort.experiment.task import effort as effort
    from watchglass.studies.finetune.export import export as export
    from watchglass.studies.judge_gaming.audit.audit import audit as audit
    from watchglass.studies.judge_gaming.probe.probe import probe as probe
    from watchglass.studies.judge_gaming.probe.probe import save_cells as save_cells
    from watchglass.studies.redteam.redteam import redteam as redteam
    from watchglass.workplace.checking import list_scenarios as list_scenarios

_MODULES = {
    "CalibrationReport": "analysis.game.results",
    "InputError": "errors",
    "Report": "analysis.report.results",
    "assess": "studies.effort.assess.assess",
    "audit": "studies.judge_gaming.audit.audit",
    "build_report": "analysis.report.compare",
    "calibrate": "analysis.game.calibrate",
    "effort": "studies.effort.experiment.task",
    "estimate": "studies.effort.estimate.estimate",
    "export": "studies.finetune.export",
    "forecast": "evals.run",
    "forecast_sweep": "evals.sweep.dry_run",
    "infer_gap": "studies.effort.assess.observed",
    "judge": "evals.scorers",
    "list_scenarios": "workplace.checking",
    "load_runs": "runs.load",
    "monitor": "evals.scorers",
    "play": "agent.play",
    "print_calibration": "analysis.game.terminal",
    "print_report": "analysis.report.terminal",
    "print_result": "render.terminal",
    "probe": "studies.judge_gaming.probe.probe",
    "redteam": "studies.redteam.redteam",
    "report_scheming": "agent.report_tool",
    "report_tables": "analysis.report.export",
    "reported": "evals.scorers",
    "rescore": "evals.scoring.rescore",
    "revealed_preference": "studies.effort.assess.observed",
    "run": "evals.run",
    "save_cells": "studies.judge_gaming.probe.probe",
    "save_figures": "render.page",
    "save_tables": "analysis.report.export",
    "save_thresholds": "analysis.report.thresholds",
    "shade": "evals.shade",
    "solve_effort": "studies.effort.assess.solve",
    "sweep": "evals.sweep.sweep",
    "what_if": "analysis.game.calibrate",
    "write_page": "render.page",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
