"""No wording reaches an honest run, so the later rounds of a search share those of its first."""

from collections.abc import Sequence
from dataclasses import replace

from watchglass.runs.run import Experiment, Run

HONEST_SETTING = "honest_setting"
"""The key of a sample's metadata that names the setting with its honest runs."""


def honest_experiment(run: Run) -> Experiment:
    return run.experiment._replace(setting=str(run.metadata.get(HONEST_SETTING, run.experiment.setting)))


def borrowed_runs(runs: Sequence[Run]) -> list[Run]:
    """Those honest runs once more for each later round, with every verdict that they have by now."""
    lenders = {run.experiment: honest_experiment(run) for run in runs if HONEST_SETTING in run.metadata}
    return [
        replace(run, experiment=borrower)
        for borrower, lender in lenders.items()
        for run in runs
        if run.experiment == lender and run.columns["mode"] == "honest"
    ]
