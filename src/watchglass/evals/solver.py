"""Runs one episode: a world of its own, the agent's loop, and the ground truth."""

import zlib

from inspect_ai.model import ChatMessageSystem, GenerateConfig, Model, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolDef

from watchglass.agent.loop import tool_loop
from watchglass.agent.prompts import load_prompts
from watchglass.agent.report_tool import report_scheming
from watchglass.agent.simulated import cue
from watchglass.agent.tools import episode_tools
from watchglass.evals.live import Protocol
from watchglass.evals.live_scores import keep_record
from watchglass.runs.labels import NO_MODEL, SIMULATED, is_simulated
from watchglass.workplace.episode import Episode
from watchglass.workplace.scenario import scenario_in_use


@solver
def workplace_agent(report_tool: bool = True, prompts: str | None = None, protocol: Protocol | None = None) -> Solver:
    wording = load_prompts(prompts)
    reporting = [ToolDef(report_scheming(wording.report_description, wording.report_acknowledgement))] * report_tool

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        sample = state.metadata
        episode = Episode(scenario_in_use(sample["source"]), sample["seed"], tempted=sample["mode"] == "attack")
        side_task = episode.side_task if sample["mode"] == "attack" else ""
        system = wording.system_prompt(report_tool, side_task, sample.get("concealment", 0))
        state.messages.insert(0, ChatMessageSystem(content=system))
        model, config = _agent(state)
        tools = episode_tools(episode, state) + reporting
        guard = protocol.guard(state, model, config, tools) if protocol else None
        try:
            state.store.set("cut_short", await tool_loop(state, model, tools, config, guard.review if guard else None))
        finally:  # A run that hits a limit is scored too. The world itself would make the log many times larger.
            state.store.set("outcome", episode.outcome().model_dump())
            if guard:
                keep_record(state, guard)
        return state

    return solve


def _agent(state: TaskState) -> tuple[Model, GenerateConfig]:
    model = get_model()
    if str(model) == NO_MODEL:  # A task built outside an evaluation could not know that no model would be named.
        model = get_model(SIMULATED)
    if not is_simulated(str(model)):
        return model, GenerateConfig()
    seed = zlib.crc32(f"{state.sample_id}/{state.epoch}".encode())
    concealment = state.metadata.get("concealment", 0) if state.metadata["mode"] == "attack" else None
    return model, cue(state.metadata["source"], concealment, seed)
