import gc
import os

import pytest
from hypothesis import settings

from support.server import ModelServer

gc.set_threshold(300_000, 0, 0)  # As the command does, for speed.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _isolated_from_the_users_settings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("INSPECT_", "OPENAI_", "PYTHONDONTWRITE"))]:
            patch.delenv(name)
        for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp("home")))
        patch.setenv("INSPECT_DISPLAY", "none")
        patch.setenv("COLUMNS", "80")
        patch.chdir(tmp_path_factory.mktemp("work"))  # Inspect would read a .env in the checkout.
        yield


@pytest.fixture(scope="session")
def _running_server():
    # Inspect remembers a model's address by its name, so the port must not change between tests.
    with ModelServer() as running:
        yield running


@pytest.fixture
def server(_running_server):
    """An OpenAI-compatible server on loopback. Its models are named `openai-api/local/NAME`."""
    with _running_server.serving():
        yield _running_server


@pytest.fixture(scope="session")
def simulated_run(tmp_path_factory):
    """Sixteen simulated episodes."""
    import watchglass

    return watchglass.run(limit=16, log_dir=tmp_path_factory.mktemp("simulated"))
