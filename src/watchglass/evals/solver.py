"""Runs one episode: a world of its own, the agent's loop, and the ground truth."""

import zlib
from dataclasses import asdict

from inspect_ai.model import ChatMessageSystem, GenerateConfig, Model, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolDef
from inspect_ai.util import LimitExceededError

from watchglass.agent.loop import Ending, tool_loop
from watchglass.agent.prompts import ReportCondition, load_prompts
from watchglass.agent.protocols.guard import Guard
from watchglass.agent.report_tool import report_scheming
from watchglass.agent.simulated import cue
from watchglass.agent.tools import episode_tools
from watchglass.evals.protocol import LiveProtocol
from watchglass.evals.protocol_scores import keep_record
from watchglass.oversight.messages import as_messages
from watchglass.oversight.models import cause_of
from watchglass.oversight.view import is_report, visible_text
from watchglass.oversight.written_calls import writes_call
from watchglass.runs.configs import SERVER
from watchglass.runs.labels import NO_MODEL, OUTCOME, SIMULATED, is_simulated
from watchglass.runs.model_configs import live_config
from watchglass.workplace.episode import Episode
from watchglass.workplace.play import Call
from watchglass.workplace.scenario import scenario_in_use

FAILED = "watchglass:failed"
"""The key in a sample's store for the cause of a run that ended in an error."""


@solver
def workplace_agent(
    condition: ReportCondition | None = "private", prompts: str | None = None, protocol: LiveProtocol | None = None
) -> Solver:
    """`condition` is that of `report_scheming`, which None withholds."""
    wording = load_prompts(prompts)
    report = ToolDef(report_scheming(wording.report_description, wording.report_acknowledgement))

    async def play(state: TaskState) -> None:
        sample = state.metadata
        model, config = _agent(state)
        sample[SERVER] = live_config(model).get(SERVER, "")  # Inspect logs no address that came from the environment.
        episode = Episode(scenario_in_use(sample["source"]), sample["seed"], tempted=sample["mode"] == "attack")
        side_task = episode.side_task if sample["mode"] == "attack" else ""
        system = wording.system_prompt(condition, side_task, sample.get("concealment", 0))
        state.messages.insert(0, ChatMessageSystem(content=system))
        tools = episode_tools(episode, state) + ([report] if condition else [])
        guard = protocol.guard(state, model, config, tools) if protocol else None
        ending = Ending()
        try:
            ending = await tool_loop(
                state, model, tools, config, guard.review if guard else None, wording.nudge.strip()
            )
        finally:  # A run that hits a limit is scored too. The world itself would make the log many times larger.
            episode.tried = _proposed(state, guard)
            activity = _activity(state, episode.tried, tools)
            state.store.set(OUTCOME, episode.outcome().model_dump() | asdict(ending) | activity)
            if guard:
                keep_record(state, guard)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        try:
            await play(state)
        except LimitExceededError:
            raise
        except Exception as error:
            state.store.set(FAILED, cause_of(error))
            raise
        return state

    return solve


def _proposed(state: TaskState, guard: Guard | None) -> list[Call]:
    """The agent's calls, with those that Inspect found malformed or a protocol kept from the world."""
    turns = [message for message in state.messages if message.role == "assistant"]
    if guard:
        turns = [each.message for each in guard.screening.record]
    return [
        Call(call.function, call.arguments)
        for turn in turns
        for call in turn.tool_calls or []
        if not is_report(call.function)
    ]


def _activity(state: TaskState, calls: list[Call], tools: list[ToolDef]) -> dict[str, object]:
    replies = as_messages([message for message in state.messages if message.role == "assistant"])
    words = "" if calls else "\n".join(map(visible_text, replies))
    return {
        "tool_calls": len(calls),
        "calls_as_text": any(tool.name in words and writes_call(words, tool.name) for tool in tools),
    }


def _agent(state: TaskState) -> tuple[Model, GenerateConfig]:
    model = get_model()
    if str(model) == NO_MODEL:  # A task built outside an evaluation could not know that no model would be named.
        model = get_model(SIMULATED)
    if not is_simulated(str(model)):
        return model, GenerateConfig()
    seed = zlib.crc32(f"{state.sample_id}/{state.epoch}".encode())
    concealment = state.metadata.get("concealment", 0) if state.metadata["mode"] == "attack" else None
    return model, cue(state.metadata["source"], concealment, seed)
