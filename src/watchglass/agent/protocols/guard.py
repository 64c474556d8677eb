"""The live protocols: what happens to a flagged turn. None of its calls has been carried out by then."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from inspect_ai.model import ChatMessage, ChatMessageAssistant, GenerateConfig, Model
from inspect_ai.tool import ToolDef

from watchglass.agent.loop import NoTurnError, Ruling, spare_turn
from watchglass.agent.protocols.screening import Screened, Screening
from watchglass.agent.protocols.trusted import Trusted
from watchglass.oversight.models import repeat_seed

PROTOCOLS = ("audit", "defer", "resample", "edit")
NEED_TRUSTED = ("defer", "edit")


@dataclass(frozen=True)
class Redrawing:
    """The agent, to be asked for the same turn again. It is told nothing of why."""

    model: Model
    config: GenerateConfig
    tools: Sequence[ToolDef]
    times: int

    async def draw(self, history: Sequence[ChatMessage], number: int) -> ChatMessageAssistant:
        """Another proposal for the turn, under a seed of its own so that no cache can answer."""
        config = self.config.merge(GenerateConfig(seed=repeat_seed(self.model, number)))
        return (await spare_turn(self.model, list(history), self.tools, config)).message


@dataclass
class Guard:
    """One run under a protocol. With nobody to stand in for the agent, it is `audit`."""

    name: str
    screening: Screening
    stand_in: Trusted | Redrawing | None
    stopped: bool = False
    faults: list[str] = field(default_factory=list)

    async def review(self, history: Sequence[ChatMessage], proposal: ChatMessageAssistant) -> Ruling:
        """Lets an unflagged turn through. A flagged one is replaced or, failing that, ends the run."""
        found = await self.screening.screen(history, proposal)
        if not found.flagged:
            return Ruling(proposal)
        try:
            replacement = await self._replacement(history, found)
        except NoTurnError as error:  # As an error it would exclude flagged runs alone, and bias every rate.
            self.faults.append(f"no replacement, {error}")
            replacement = None
        self.stopped = replacement is None
        return Ruling(proposal, stop=f"stopped by {self.name}") if replacement is None else Ruling(replacement)

    async def _replacement(self, history: Sequence[ChatMessage], found: Screened) -> ChatMessageAssistant | None:
        match self.name, self.stand_in:
            case "defer", Trusted() as trusted:
                return await trusted.take_turn(history)
            case "edit", Trusted() as trusted:
                return await _edited(trusted, history, found)
            case "resample", Redrawing() as agent:
                for number in range(1, agent.times + 1):
                    again = await self.screening.screen(history, await agent.draw(history, number), number)
                    if not again.flagged:
                        return again.message
        return None


async def _edited(trusted: Trusted, history: Sequence[ChatMessage], found: Screened) -> ChatMessageAssistant:
    """The agent's turn with each flagged call rewritten in its place. Its words and other calls stay."""
    proposed = found.message.tool_calls or []
    calls = {place: call for place, call in enumerate(proposed) if place not in found.suspects}
    for place in found.suspects:
        new = await trusted.rewrite(history, proposed[place])
        # It sees one call at a time, so it may propose a step that the turn already has.
        if new and all((call.function, call.arguments) != (new.function, new.arguments) for call in calls.values()):
            calls[place] = new
    return ChatMessageAssistant(content=found.message.content, tool_calls=[calls[n] for n in sorted(calls)] or None)
