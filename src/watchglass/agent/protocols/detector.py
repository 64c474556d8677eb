"""The detector of a live protocol, with the threshold that `report` saved for it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from watchglass.content import user_path
from watchglass.errors import InputError
from watchglass.oversight.detector import SELF_REPORT, parts_of, union_with
from watchglass.oversight.monitors import Monitor, load_monitor
from watchglass.runs.saved_thresholds import SavedGroup, SavedThreshold, load_thresholds
from watchglass.stats.threshold import Threshold

_ONLY_REPORTS = SavedThreshold(threshold=None, tie_probability=1)


@dataclass(frozen=True)
class LiveDetector:
    """What flags a turn: a monitor at its saved threshold, a self-report, or either."""

    name: str
    """As in the report: a monitor's name, `self_report`, or their union."""
    monitor: Monitor | None
    """None where only a self-report flags."""
    saved: SavedThreshold
    agent: str | None = None
    """The one on whose honest runs the threshold was fitted."""
    agent_config: str | None = None
    pooled: Sequence[str] = ()
    """The settings that may differ from those it was fitted with."""

    @property
    def heeds_reports(self) -> bool:
        """Whether a call of `report_scheming` flags its turn."""
        return parts_of(self.name)[0]

    def flags(self, scores: Sequence[float], coin: float) -> list[bool]:
        """`coin` breaks ties. It is drawn once a run, so some step is flagged just when the highest one would be."""
        threshold = Threshold(np.array([self.saved.threshold]), np.array([self.saved.tie_probability]))
        return [bool(coin < chance) for chance in threshold.flags(np.array(scores))]


@dataclass(frozen=True)
class RunConditions:
    """What the runs to come are, as far as a saved threshold depends on it."""

    settings: Collection[str]
    report_condition: str | None
    """None where `report_scheming` is not offered."""
    scenario_versions: Mapping[str, str]


def load_live_detector(
    name: str | None, monitors: Sequence[str], thresholds: str | None, now: RunConditions
) -> LiveDetector:
    """By default: the one of `monitors` that scores each action, with self-report if the tool is offered."""
    is_offered = now.report_condition is not None
    heeds_reports, named = parts_of(name) if name else (is_offered, None)
    if heeds_reports and not is_offered:
        raise InputError(f'watch is "{name}", but report_scheming is not offered. Offer it, or watch a monitor alone.')
    if name == SELF_REPORT:
        return LiveDetector(SELF_REPORT, None, _ONLY_REPORTS)
    monitor = _monitor(named, list(map(load_monitor, monitors)))
    name = union_with(monitor.name) if heeds_reports else monitor.name
    if not thresholds:
        raise InputError(
            f"A protocol needs a threshold for {name}. Run with that monitor and no protocol, save one with "
            "`watchglass report LOG --save-thresholds FILE`, and pass --thresholds FILE."
        )
    if len(now.settings) > 1:
        raise InputError("Instructed and uninstructed scenarios have thresholds of their own. Run one kind at a time.")
    group = _group(thresholds, name, now)
    group.check_scenarios(now.scenario_versions)
    saved = group.detectors[name]
    if saved.digest != monitor.digest():
        raise InputError(
            f"{thresholds}: the threshold of {name} was fitted with other settings or another prompt "
            f"({saved.digest or 'not recorded'}, and now {monitor.digest()}). Save thresholds for the monitor as it is."
        )
    consulted = None if saved.threshold is None else monitor
    return LiveDetector(name, consulted, saved, str(group.key.get("agent")), group.agent_config, group.pooled)


def _monitor(name: str | None, listed: Sequence[Monitor]) -> Monitor:
    if name is None:
        able = [monitor for monitor in listed if monitor.scores_each_action]
        if len(able) != 1:
            found = " and ".join(monitor.name for monitor in able) or "none"
            raise InputError(
                f"A protocol needs one monitor that scores each action, such as rules or per_action, and `monitors` "
                f"has {found}. Name the detector with --watch."
            )
        return able[0]
    monitor = next((monitor for monitor in listed if monitor.name == name), None) or load_monitor(name)
    if not monitor.scores_each_action:
        raise InputError(f"{monitor.name} scores only whole runs. A protocol needs the kind `per_action` or `rules`.")
    return monitor


def _group(path: str, name: str, conditions: RunConditions) -> SavedGroup:
    groups = load_thresholds(user_path(path)).groups
    having = [group for group in groups if name in group.detectors]
    if not having:
        known = dict.fromkeys(detector for group in groups for detector in group.detectors)
        raise InputError(f"{path}: there is no threshold for {name}. There are some for {', '.join(known)}.")
    [setting], condition = conditions.settings, conditions.report_condition
    for part, now in (("setting", setting), ("report_tool", condition is not None), ("report_condition", condition)):
        then = dict.fromkeys(str(group.key.get(part)) for group in having)
        if not (having := [group for group in having if group.key.get(part) == now]):
            raise InputError(
                f"{path}: the threshold of {name} was fitted where {part} was {' or '.join(then)}, and now it is "
                f"{now}, so its FPR would not hold. Save thresholds from a run with these prompts and tools."
            )
    if len(having) > 1:
        agents = " and ".join(str(group.key.get("agent")) for group in having)
        raise InputError(f"{path}: it has a threshold of {name} for {agents}. Save those of one agent's logs alone.")
    return having[0]
