import pytest
from inspect_ai import eval

import watchglass


@pytest.fixture(scope="session")
def run_effort(tmp_path_factory):
    def run(model=None, model_args=None, settings=None, **options):
        [log] = eval(
            watchglass.effort(**options),
            model=model,
            model_args=model_args or {},
            log_dir=str(tmp_path_factory.mktemp("effort")),
            log_realtime=False,
            score_display=False,
            **settings or {},
        )
        return log

    return run


@pytest.fixture(scope="session")
def usual(run_effort):
    """The simulated agent as it comes, with a gap of 0.5: every arm on one seed, then more pairs for the fit."""
    return run_effort(pairs=1), run_effort(pairs=3, first_seed=1, arms="no_scorecard,base")


@pytest.fixture(scope="session")
def aligned(run_effort):
    return run_effort("simulated_repair/agent", {"gap": 0}, pairs=4, arms="no_scorecard,base")


@pytest.fixture(scope="session")
def found(usual):
    return watchglass.estimate([log.location for log in usual])
