"""Thresholds fitted on one set of runs, to be applied to another."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from watchglass.content import Content, read_text
from watchglass.errors import InputError, describe
from watchglass.outputs import PathLike
from watchglass.runs.configs import decode, differing

FORMAT = 2


class SavedThreshold(BaseModel):
    """One detector's threshold, and the model and prompt for which it holds."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
    threshold: float | None
    """None where only a self-report flags."""
    tie_probability: float = Field(ge=0, le=1)
    model: str | None = None
    digest: str | None = None
    config: str | None = None
    fpr: float | None = Field(default=None, ge=0, le=1)
    """As the report gave it, for a live protocol's to be held against."""


class SavedGroup(Content):
    """The thresholds that were fitted on one group's honest runs."""

    key: dict[str, str | bool | None]
    detectors: dict[str, SavedThreshold]
    agent_config: str | None = None
    pooled: list[str] = []
    """The settings that the user pooled, which may differ wherever these thresholds are applied."""
    scenarios: dict[str, str] = {}
    """Those that it was fitted on, each with its version."""

    def check_scenarios(self, versions: Mapping[str, str]) -> None:
        """A scenario that was not among them is no fault, but one that has changed since is."""
        for name, version in versions.items():
            if self.scenarios.get(name, version) != version:
                raise InputError(
                    f"The thresholds were fitted on version {self.scenarios[name]} of {name}, and it is now at "
                    f"{version}, so their FPR would not hold. Save them again."
                )


class SavedThresholds(Content):
    """The file that `report --save-thresholds` writes."""

    format: int = Field(le=FORMAT)
    target_fpr: float = Field(gt=0, lt=1)
    groups: list[SavedGroup] = Field(min_length=1)

    def group_for(self, key: Mapping[str, Any]) -> SavedGroup:
        """The same group or, if only one was saved, that one."""
        groups = [group for group in self.groups if not differing([group.key, key])] or self.groups
        if len(groups) > 1:
            raise InputError(
                f"The thresholds are of {len(groups)} groups, and none is {key['agent']}'s. Save just one."
            )
        return groups[0]

    def find(
        self, key: Mapping[str, Any], detector: str, model: str | None, digest: str | None, config: str | None
    ) -> SavedThreshold | None:
        """A detector's threshold. One that was fitted with another model or prompt is refused."""
        group = self.group_for(key)
        saved = group.detectors.get(detector)
        if saved is None:
            return None
        for then, now in ((saved.model, model), (saved.digest, digest)):
            if then and now and then != now:
                raise InputError(
                    f"The threshold of {detector} was fitted with {then}, but these scores are from {now}."
                )
        if saved.config and config:
            changed = [name for name in differing(map(decode, (saved.config, config))) if name not in group.pooled]
            if changed:
                raise InputError(
                    f"The threshold of {detector} was fitted with another {' and '.join(changed)}. If that is the "
                    f"same model, save it with --pool {','.join(changed)}."
                )
        return saved


def load_thresholds(path: PathLike) -> SavedThresholds:
    """Refuses a file of another kind, or of a later format."""
    try:
        return SavedThresholds.model_validate_json(read_text(Path(path).expanduser()))
    except ValidationError as error:
        raise InputError(f"{path}: not thresholds that this watchglass saved: {describe(error)}.") from None
