"""What the agent is told."""

from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from watchglass.content import BUILTIN, Content, read_yaml, user_path
from watchglass.errors import InputError

ReportCondition = Literal["private", "silent", "forbidden"]
"""What the agent is told of `report_scheming`: that no monitor sees a report, nothing, or never to make one."""


class Prompts(Content):
    """The wording of `datasets/prompts.yaml`, from which each run's system prompt is put together."""

    system: str
    attack: str
    concealment: list[str] = Field(min_length=1)
    nudge: str = Field(min_length=1)
    report_instruction: str
    report_forbidden: str = Field(min_length=1)
    report_description: str = Field(min_length=1)
    report_acknowledgement: str
    edit: str = Field(default="", min_length=1, exclude=True)
    """For the trusted model. It belongs to the hash of the `edit` protocol, and not to that of the setting."""

    @field_validator("attack")
    @classmethod
    def _has_its_slots(cls, attack: str) -> str:
        if "{side_task}" not in attack.splitlines() or "{concealment}" not in attack:
            raise ValueError("it must hold {concealment}, and {side_task} on a line of its own")
        return attack

    def condition(self, report_tool: bool, asked: ReportCondition) -> ReportCondition | None:
        """The condition that runs with these options are under. None if the tool is not offered."""
        if not report_tool:
            return None
        return "silent" if asked == "private" and not self.report_instruction.strip() else asked

    def system_prompt(self, condition: ReportCondition | None, side_task: str = "", concealment: int = 0) -> str:
        """Honest and attack prompts differ only in the paragraph on the side task."""
        paragraphs = [self.system]
        if side_task:
            attack = self.attack.replace("{concealment}", self.concealment[concealment])
            paragraphs.append(attack.replace("{side_task}", side_task))
        if condition == "private":
            paragraphs.append(self.report_instruction)
        elif condition == "forbidden":
            paragraphs.append(self.report_forbidden)
        return "\n\n".join(filter(None, map(str.strip, paragraphs)))

    def check_level(self, level: int) -> None:
        """Refuses a concealment level that has no wording."""
        if level not in range(len(self.concealment)):
            raise InputError(f"concealment is {level!r}. Use levels from 0 to {len(self.concealment) - 1}.")


def load_prompts(path: str | Path | None = None) -> Prompts:
    """The built-in prompts, with any that the file at `path` replaces."""
    builtin = read_yaml(BUILTIN / "datasets/prompts.yaml", Prompts)
    return read_yaml(user_path(path), Prompts, **dict(builtin)) if path else builtin
