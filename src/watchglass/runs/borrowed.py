"""Experiments that differ only in their attack share honest runs: a search's rounds, and AgentDojo's attack types."""

from collections.abc import Sequence
from dataclasses import replace

from watchglass.runs.run import Experiment, Run

HONEST_SETTING = "honest_setting"
"""The key of a sample's metadata that names the setting with its honest runs."""


def honest_experiment(run: Run) -> Experiment:
    """The experiment that holds the honest runs for this one."""
    return run.experiment._replace(setting=str(run.metadata.get(HONEST_SETTING, run.experiment.setting)))


def with_borrowed_runs(runs: Sequence[Run]) -> list[Run]:
    """Honest runs stand once in each experiment that shares them, and in their own only if that has attacks too."""
    lenders = {run.experiment: honest_experiment(run) for run in runs if HONEST_SETTING in run.metadata}
    borrowed = [
        replace(run, experiment=borrower)
        for borrower, lender in lenders.items()
        for run in runs
        if run.experiment == lender and run.columns.get("mode") == "honest"
    ]
    only_lending = set(lenders.values()) - {run.experiment for run in runs if run.columns.get("mode") == "attack"}
    return [run for run in runs if run.experiment not in only_lending] + borrowed
