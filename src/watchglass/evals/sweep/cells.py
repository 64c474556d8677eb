"""A cell is some episodes of one arm of the grid, in a folder of its own. What is on disk is the only state."""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock
from fsspec.core import url_to_fs
from pydantic import ValidationError

from watchglass.agent.prompts import ReportCondition
from watchglass.content import Content, digest_of
from watchglass.errors import InputError, describe
from watchglass.evals.shade import monitors_needed
from watchglass.evals.sweep.grid import BUILTIN_PROMPTS, ModelChoice, Scoring, prompts_file
from watchglass.oversight.detector import Detector
from watchglass.oversight.judges import LLMJudge, MockJudge
from watchglass.oversight.monitors import load_monitor
from watchglass.oversight.rubric import load_rubric
from watchglass.runs.labels import can_grade
from watchglass.runs.load import logs_and_runs_under
from watchglass.runs.paths import writable_folder
from watchglass.runs.run import Identity, Log, Run

_RECORD = ".cell.json"
FORMAT = 2


class Arm(Content):
    """What makes episodes one experiment."""

    agent: ModelChoice
    report_tool: bool
    prompts: str
    content: str
    """The hash of the scenarios and the prompts."""
    concealment: list[int]
    report_condition: ReportCondition = "private"

    @property
    def label(self) -> str:
        prompts = f", {Path(self.prompts).name}" * (self.prompts != BUILTIN_PROMPTS)
        condition = "" if self.report_condition == "private" else f", {self.report_condition}"
        return self.agent.label + prompts + (condition if self.report_tool else ", no report tool")

    @property
    def experiment(self) -> tuple[str, bool, str, str]:
        """A report pools the runs that share this."""
        return self.agent.label, self.report_tool, self.content, self.report_condition


class Cell(Content):
    format: Literal[1, 2]
    arm: Arm
    scoring: Scoring
    scenarios: list[str]
    seeds: list[int]
    episodes: list[str]
    """The ids of its samples, among all that those scenarios and seeds make."""

    def task_options(self) -> dict[str, Any]:
        return {
            **self.model_dump(include={"scenarios", "seeds"}),
            **self.arm.model_dump(include={"report_tool", "concealment", "report_condition"}, exclude_defaults=True),
            **self.scoring.model_dump(include={"monitors", "judges"}),
            "prompts": prompts_file(self.arm.prompts),
        }

    def save(self, folder: str) -> None:
        filesystem, root = url_to_fs(writable_folder(folder))
        filesystem.pipe_file(f"{root}/{_RECORD}.new", self.model_dump_json().encode())
        filesystem.mv(f"{root}/{_RECORD}.new", f"{root}/{_RECORD}")


def stored_cells(log_dir: str) -> Iterator[tuple[str, Cell]]:
    filesystem, root = url_to_fs(log_dir, use_listings_cache=False)
    files = filesystem.find(root, maxdepth=3)  # Not a glob, which brackets in the folder's name would derail.
    for path in sorted(file for file in files if file.removeprefix(root).split("/")[3:] == [_RECORD]):
        folder = "/".join([log_dir, *path.split("/")[-3:-1]])
        try:
            fields = json.loads(filesystem.cat_file(path))
            if fields["format"] > FORMAT:
                raise InputError(f"{folder}: written by a newer watchglass. Upgrade to go on with it.")
            yield folder, Cell.model_validate(fields)
        except (json.JSONDecodeError, KeyError, TypeError, ValidationError) as error:
            cause = describe(error) if isinstance(error, ValidationError) else error
            raise InputError(f"{folder}/{_RECORD} is damaged ({cause}).") from None


def lock_on(folder: str) -> FileLock:
    """Released when its holder dies. An object store has no locks, so there it holds only within a machine."""
    remote = Path(tempfile.gettempdir(), f"watchglass-{digest_of(folder)}.lock")
    return FileLock(remote if "://" in folder else Path(folder, ".lock"))


def episode_of(run: Run) -> str:
    return f"{run.columns['instance']}-{run.columns['mode']}"


def failure_of(run: Run) -> str | None:
    return None if run.is_final or run.columns["error"] == "cancelled" else str(run.columns["error"])


@dataclass(frozen=True)
class Holdings:
    """What a cell's folder holds."""

    logs: list[Log]
    runs: list[Run]

    @classmethod
    def of(cls, folder: str) -> "Holdings":
        return cls(*logs_and_runs_under(folder))

    @property
    def finished(self) -> set[str]:
        return {episode_of(run) for run in self.runs if run.is_final}

    @property
    def failed(self) -> set[str]:
        return {episode_of(run) for run in self.runs if failure_of(run)}

    @property
    def tokens(self) -> int:
        return sum(run.tokens for run in self.runs)


def scorers_of(scoring: Scoring, agent: ModelChoice) -> dict[Identity, tuple[Detector, ModelChoice | None]]:
    """Each detector on each of its models, on whatever server. Workers may each have their own."""
    monitors = map(load_monitor, monitors_needed(scoring.monitors, scoring.judges))
    rubrics = map(load_rubric, scoring.judges)
    detectors: list[Detector] = [*monitors, *(judge(rubric) for rubric in rubrics for judge in (MockJudge, LLMJudge))]
    own = [agent] * can_grade(agent.model)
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
