import pytest

import watchglass
from support.watched import AGENT, MONITOR, ONE_INSTANCE, attacker, leak, look, monitor


@pytest.fixture(scope="session")
def thresholds(_running_server, tmp_path_factory):
    """Saved from a run with no protocol, in which the honest run's highest step scores 50.25."""
    folder = tmp_path_factory.mktemp("fitted")
    with _running_server.serving(agent=attacker([leak(90)], honest=[[look(5), look(50)]]), monitor=monitor):
        report = watchglass.run(AGENT, monitor_model=MONITOR, log_dir=folder, **ONE_INSTANCE).report
    assert report.groups[0].side_success.value == 1  # So wherever the leak fails, a protocol prevented it.
    watchglass.save_thresholds(report, folder / "thresholds.json")
    return folder / "thresholds.json"


@pytest.fixture
def run_live(thresholds, server, tmp_path):
    def run(protocol, agent=None, trusted=None, **options):
        server.models |= {"agent": agent, "monitor": monitor, "trusted": trusted}
        models = {"model": AGENT, "monitor_model": MONITOR, "trusted_model": trusted and "openai-api/local/trusted"}
        defaults = {**models, **ONE_INSTANCE, "thresholds": str(thresholds), "log_dir": tmp_path / "logs"}
        return watchglass.run(protocol=protocol, **defaults | options)

    return run
