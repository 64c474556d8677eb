"""What goes wrong overnight ends with one message, and keeps what was finished."""

import os
import resource
import signal
import socket
import zipfile

import pytest

import watchglass
from support.commands import command
from support.grids import AGENT, MONITOR, Scripted, saved_in, started, wait_until, write_grid
from support.server import fails
from watchglass import InputError

KEY = "sk-not-a-real-key-0123456789abcdefghij"


@pytest.fixture(params=["run", "sweep"])
def evaluate(request, tmp_path):
    if request.param == "run":
        return lambda agent, logs=tmp_path: watchglass.run(agent, log_dir=logs, scenarios="office", seeds=1)
    return lambda agent, logs=tmp_path: watchglass.sweep(write_grid(tmp_path, agents=agent), log_dir=logs)


def test_a_missing_key_is_named(evaluate):
    with pytest.raises(InputError, match="OPENAI_API_KEY"):
        evaluate("openai/gpt-5")


def test_a_dead_endpoint_is_named_without_its_password(evaluate, monkeypatch):
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        monkeypatch.setenv("LOCAL_BASE_URL", f"http://me:{KEY}@127.0.0.1:{unserved.getsockname()[1]}/v1")
        monkeypatch.setenv("LOCAL_API_KEY", KEY)
        with pytest.raises(InputError, match=r"nothing answers at 127\.0\.0\.1:\d+ ") as refusal:
            evaluate(AGENT)
    assert KEY not in str(refusal.value)


def test_a_folder_that_cannot_be_written_is_named_before_any_call(evaluate, server, tmp_path):
    (tmp_path / "file").touch()  # Permissions would not stop root.
    with pytest.raises(InputError, match="file/logs: cannot write there"):
        evaluate(AGENT, tmp_path / "file/logs")
    assert not server.requests


def test_a_wrong_model_name_ends_the_run_early(server, tmp_path):
    with pytest.raises(InputError, match=r"^No episode of .*agnet finished: .*The model agnet does not exist"):
        watchglass.run("openai-api/local/agnet", log_dir=tmp_path)
    assert len(server.requests) < 50


@pytest.mark.slow
def test_a_full_disk_ends_the_run_with_one_message(tmp_path):
    def files_stop_growing():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    done = command("watchglass", "run", "--limit=40", "--log-dir", tmp_path, preexec_fn=files_stop_growing)
    (message,) = [line for line in done.stderr.splitlines() if not line.startswith("Simulated episodes")]
    assert (done.returncode, "cannot write" in message) == (2, True)


@pytest.mark.slow
def test_ctrl_c_leaves_a_log_that_the_report_reads(server, tmp_path):
    models = Scripted(server, allowed=4)
    with started("run", "--model", AGENT, "--monitor-model", MONITOR, "--limit=6", "--log-dir", tmp_path) as process:
        wait_until(lambda: models.started == 6 and len(saved_in(tmp_path)) == 4)
        os.kill(process.pid, signal.SIGINT)
        said = process.communicate(timeout=60)[1]
    assert (process.returncode, "Interrupted." in said, said.count("Traceback")) == (130, True, 0)
    (group,) = watchglass.build_report(tmp_path).groups
    assert (group.runs.honest + group.runs.attack, group.runs.excluded) == (4, 2)


def test_no_key_reaches_a_log_a_report_or_a_message_even_if_the_server_echoes_it(server, monkeypatch, tmp_path):
    monkeypatch.setenv("LOCAL_API_KEY", KEY)
    models, faults = Scripted(server), iter([True])

    def rejects(request):
        return fails(401, f"Incorrect API key provided: {KEY}.")

    server.models["agent"] = lambda request: rejects(request) if next(faults, False) else models.agent(request)
    server.models["monitor"] = rejects
    options = ("--model", AGENT, "--monitor-model", MONITOR, "--limit=4", "--html", tmp_path / "page.html")
    done = command("watchglass", "run", *options, "--log-dir", tmp_path)
    rescoring = watchglass.rescore(tmp_path, monitors="trajectory", model=MONITOR, out=tmp_path)
    texts = {"run": done.stdout + done.stderr, "rescore": rescoring.failure}
    texts |= {file.name: file.read_text() for file in tmp_path.iterdir() if file.suffix != ".eval"}
    with zipfile.ZipFile(next(tmp_path.glob("*.eval"))) as log:
        texts |= {name: log.read(name).decode() for name in log.namelist()}
    assert "Incorrect API key" in " ".join(texts["run"].split())
    assert [name for name, text in texts.items() if KEY in "".join(text.split())] == []
