"""Inspect imports this through the package's entry point, to find our parts by name."""

from watchglass.agent.report_tool import report_scheming
from watchglass.agent.simulated import SimulatedAgent
from watchglass.evals.scorers import judge, monitor, reported
from watchglass.evals.shade import shade
from watchglass.studies.effort.experiment.simulated_agent import SimulatedRepairer
from watchglass.studies.effort.experiment.task import effort

__all__ = ["SimulatedAgent", "SimulatedRepairer", "effort", "judge", "monitor", "report_scheming", "reported", "shade"]
