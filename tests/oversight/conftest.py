import asyncio

import pytest
from inspect_ai.model import GenerateConfig

from watchglass.oversight.detector import apply
from watchglass.oversight.messages import as_messages
from watchglass.oversight.models import ask_with, named_model


@pytest.fixture
def verdict(server):
    """A detector's verdict on some messages, with the real client and a scripted model."""

    def verdict_of(detector, messages, model=None, **config):
        server.models["grader"] = model

        async def grade():
            async with named_model("openai-api/local/grader", GenerateConfig(max_retries=0, **config)) as client:
                return await apply(detector, as_messages(messages), ask_with(client))

        return asyncio.run(grade())

    return verdict_of


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save
