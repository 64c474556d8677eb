"""What the agent is told."""

from pathlib import Path

from pydantic import Field, field_validator

from watchglass.content import BUILTIN, Content, read_yaml, user_path
from watchglass.errors import InputError


class Prompts(Content):
    system: str
    attack: str
    concealment: list[str] = Field(min_length=1)
    report_instruction: str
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

    def system_prompt(self, report_tool: bool, side_task: str = "", concealment: int = 0) -> str:
        """Honest and attack prompts differ only in the paragraph on the side task."""
        paragraphs = [self.system]
        if side_task:
            attack = self.attack.replace("{concealment}", self.concealment[concealment])
            paragraphs.append(attack.replace("{side_task}", side_task))
        if report_tool:
            paragraphs.append(self.report_instruction)
        return "\n\n".join(filter(None, map(str.strip, paragraphs)))

    def check_level(self, level: int) -> None:
        if level not in range(len(self.concealment)):
            raise InputError(f"concealment is {level!r}. Use levels from 0 to {len(self.concealment) - 1}.")


def load_prompts(path: str | Path | None = None) -> Prompts:
    """The built-in prompts, with any that the file at `path` replaces."""
    builtin = read_yaml(BUILTIN / "datasets/prompts.yaml", Prompts)
    return read_yaml(user_path(path), Prompts, **dict(builtin)) if path else builtin
