# Two simulated agents, each with and without report_scheming. It needs no key.
agents:
  - simulated/agent
  - {model: simulated/agent, behaviour: {p0: 0.5}}
report_tool: [true, false]
monitors: [rules]
scenarios: [finance]
seeds: 2
