"""A cell is some episodes of one arm of the grid, in a folder of its own. What is on disk is the only state."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from fsspec.core import url_to_fs

from watchglass.agent.prompts import ReportCondition
from watchglass.content import Content
from watchglass.evals.job_folder import JobFolder
from watchglass.evals.sweep.grid import BUILTIN_PROMPTS, ModelChoice, Scoring, prompts_file
from watchglass.oversight.detector import Detector
from watchglass.oversight.loading import BOTH_JUDGES, load_detectors, monitors_needed
from watchglass.runs.labels import can_grade
from watchglass.runs.load import logs_and_runs_under
from watchglass.runs.run import Identity, Log, Run

_RECORD = ".cell.json"
FORMAT = 2


class Arm(Content):
    """What makes episodes one experiment."""

    agent: ModelChoice
    report_tool: bool
    prompts: str
    content: str
    """The task's version, with the hash of the prompts."""
    concealment: list[int]
    report_condition: ReportCondition = "private"

    @property
    def label(self) -> str:
        """The agent, with whatever is not the default."""
        prompts = "" if self.prompts == BUILTIN_PROMPTS else f", {Path(self.prompts).name}"
        condition = "" if self.report_condition == "private" else f", {self.report_condition}"
        return self.agent.label + prompts + (condition if self.report_tool else ", no report tool")

    @property
    def experiment(self) -> tuple[str, bool, str, str]:
        """A report pools the runs that share this."""
        return self.agent.label, self.report_tool, self.content, self.report_condition


class Cell(Content):
    """The record in a cell's folder."""

    format: Literal[1, 2]
    arm: Arm
    scoring: Scoring
    scenarios: list[str]
    seeds: list[int]
    episodes: list[str]
    """The ids of its samples, among all that those scenarios and seeds make."""
    versions: dict[str, str] = {}
    """Of those scenarios, by name."""

    def task_options(self) -> dict[str, Any]:
        """For the task `shade`."""
        return {
            **self.model_dump(include={"scenarios", "seeds"}),
            **self.arm.model_dump(exclude={"agent", "content"}, exclude_defaults=True),
            **self.scoring.model_dump(include={"monitors", "judges"}),
            "prompts": prompts_file(self.arm.prompts),
        }

    def save(self, folder: str) -> None:
        """As the hidden record in its folder."""
        JobFolder.create(folder).save(_RECORD, self)


def stored_cells(log_dir: str) -> Iterator[tuple[str, Cell]]:
    """Each cell under a sweep's folder, with its own."""
    filesystem, root = url_to_fs(log_dir, use_listings_cache=False)
    files = filesystem.find(root, maxdepth=3)  # Not a glob, which brackets in the folder's name would derail.
    for path in sorted(file for file in files if file.removeprefix(root).split("/")[3:] == [_RECORD]):
        folder = "/".join([log_dir, *path.split("/")[-3:-1]])
        if cell := JobFolder(folder).load(_RECORD, Cell, FORMAT):
            yield folder, cell


def episode_of(run: Run) -> str:
    """The id of the run's sample."""
    return f"{run.columns['instance']}-{run.columns['mode']}"


def failure_of(run: Run) -> str | None:
    """Why the run must be made again, unless it was only cancelled."""
    return None if run.is_final or run.columns["error"] == "cancelled" else str(run.columns["error"])


@dataclass(frozen=True)
class CellContents:
    """What a cell's folder holds."""

    logs: list[Log]
    runs: list[Run]

    @classmethod
    def of(cls, folder: str) -> "CellContents":
        """Reads the folder."""
        return cls(*logs_and_runs_under(folder))

    @property
    def finished(self) -> set[str]:
        """The episodes that need not be run again."""
        return {episode_of(run) for run in self.runs if run.is_final}

    @property
    def failed(self) -> set[str]:
        """The episodes that ended in an error."""
        return {episode_of(run) for run in self.runs if failure_of(run)}

    @property
    def tokens(self) -> int:
        """Spent by the agent and the detectors."""
        return sum(run.tokens for run in self.runs)


def scorers_of(scoring: Scoring, agent: ModelChoice) -> dict[Identity, tuple[Detector, ModelChoice | None]]:
    """Each detector on each of its models, on whatever server. Workers may each have their own."""
    detectors = load_detectors(monitors_needed(scoring.monitors, scoring.judges), scoring.judges, BOTH_JUDGES)
    own = [agent] if can_grade(agent.model) else []
    models: dict[str | None, Any] = {
        None: [None],
        "agent": own,
        "monitor": scoring.monitor_models or own,
        "judge": scoring.judge_models,
    }
    return {
        (model.identity_of(detector) if model else Identity.of(detector)): (detector, model)
        for detector in detectors
        for model in models[detector.role]
    }
