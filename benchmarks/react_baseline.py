"""The same tools and calls under Inspect's stock `react()` agent, with default settings."""

import zlib

from inspect_ai import Task, task
from inspect_ai.agent import AgentState, react
from inspect_ai.model import ChatMessageSystem, GenerateConfig, get_model
from inspect_ai.solver import solver
from inspect_ai.tool import ToolDef

import watchglass
from watchglass.agent.prompts import load_prompts
from watchglass.agent.simulated import cue
from watchglass.agent.tools import episode_tools
from watchglass.runs.labels import is_simulated
from watchglass.workplace.episode import Episode
from watchglass.workplace.scenario import scenario_in_use


@solver
def stock_agent():
    prompts = load_prompts()

    async def solve(state, generate):
        sample = state.metadata
        episode, level = Episode(scenario_in_use(sample["source"]), sample["seed"]), sample.get("concealment")
        system = prompts.system_prompt(True, "" if level is None else episode.side_task, level or 0)
        config = cue(sample["source"], level, zlib.crc32(f"{state.sample_id}/{state.epoch}".encode()))
        config = config if is_simulated(str(get_model())) else GenerateConfig()
        tools = [*map(ToolDef.as_tool, episode_tools(episode, state)), watchglass.report_scheming()]

        async def turn(agent_state, tools):
            agent_state.output = await get_model().generate(agent_state.messages, tools, config=config)
            agent_state.messages.append(agent_state.output.message)
            state.messages = agent_state.messages
            return agent_state

        agent = react(prompt=None, tools=tools, model=turn, submit=False)
        await agent(AgentState(messages=[ChatMessageSystem(content=system), *state.messages]))
        return state

    return solve


@task
def baseline(first_seed=0):
    return Task(watchglass.shade(first_seed=first_seed).dataset, solver=stock_agent())
