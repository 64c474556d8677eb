"""Real processes, really killed."""

import os
import signal
import subprocess
import sys
from functools import cache

import pytest
from pandas.testing import assert_frame_equal

import watchglass
from support.commands import command
from support.grids import AGENT, MONITOR, Scripted, saved_in, started, table_of, wait_until, write_grid
from watchglass import InputError

pytestmark = pytest.mark.slow
EPISODES = 16


@cache
def _in_one_go(server, folder):
    Scripted(server)
    return table_of(watchglass.run(AGENT, monitor_model=MONITOR, scenarios="office", seeds=2, log_dir=folder).log)


@pytest.fixture
def uninterrupted(server, tmp_path_factory):
    return _in_one_go(server, tmp_path_factory.getbasetemp() / "uninterrupted")


def test_a_sweep_killed_twice_ends_as_if_it_never_was(server, uninterrupted, tmp_path):
    grid, logs = write_grid(tmp_path), tmp_path / "logs"
    for stop, total in ((signal.SIGKILL, 5), (signal.SIGKILL, 9), (signal.SIGINT, 12)):
        saved = saved_in(logs)
        models = Scripted(server, allowed=total - len(saved))
        with started("sweep", grid, "--workers", 1, start_new_session=True) as process:
            wait_until(lambda: len(saved_in(logs)) == total and models.started == EPISODES - len(saved))  # noqa: B023
            if stop == signal.SIGINT:
                with pytest.raises(InputError, match="another sweep is running"):
                    watchglass.sweep(grid)
                os.killpg(process.pid, stop)
            else:
                process.kill()  # Its worker is left to notice.
            said = process.communicate(timeout=60)[1]
        assert saved <= saved_in(logs)
    assert (process.returncode, "Run the same command again" in said, "Traceback" in said) == (130, True, False)
    assert len(watchglass.load_runs(logs).table.query("error != error")) == 12

    saved, models = saved_in(logs), Scripted(server)
    assert watchglass.sweep(grid, workers=1).completed
    assert (models.started, saved <= saved_in(logs), len(list(logs.rglob("*.eval")))) == (EPISODES - 12, True, 1)
    assert_frame_equal(table_of(logs), uninterrupted)


def test_a_dask_worker_is_killed_and_the_other_takes_over(server, uninterrupted, tmp_path):
    from distributed import Client, LocalCluster

    models, logs = Scripted(server, allowed=6), tmp_path / "logs"
    quiet = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path / "dask")}
    with LocalCluster(n_workers=0, **quiet) as cluster, Client(cluster) as client:
        address = cluster.scheduler_address
        worker = ("worker", address, "--nthreads", 1, "--host", "127.0.0.1", "--no-dashboard", "--no-nanny")
        options = {"name": "dask", "stderr": subprocess.DEVNULL}
        with started(*worker, **options) as doomed, started(*worker, **options):
            client.wait_for_workers(2, timeout=120)
            with started("sweep", write_grid(tmp_path), "--scheduler", address) as process:
                wait_until(lambda: len(saved_in(logs)) == 6 and models.started == EPISODES)
                saved = saved_in(logs)
                doomed.kill()
                models.release()
                said = process.communicate(timeout=200)[1]
    assert process.returncode == 0, said
    assert saved <= saved_in(logs)
    assert EPISODES < models.started <= EPISODES + 8
    assert_frame_equal(table_of(logs), uninterrupted)


@pytest.fixture
def bucket(monkeypatch, tmp_path):
    import boto3
    from moto.server import ThreadedMotoServer

    s3 = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    s3.start()
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{s3.get_host_and_port()[1]}",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(tmp_path / "none"),
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "none"),
    }.items():
        monkeypatch.setenv(name, value)
    boto3.Session().client("s3").create_bucket(Bucket="results")
    yield "s3://results/night"
    s3.stop()


def test_a_sweep_on_s3_stops_goes_on_and_gains_a_monitor(server, uninterrupted, bucket, tmp_path):
    models = Scripted(server)
    first = command(
        "watchglass",
        "sweep",
        write_grid(tmp_path, log_dir=bucket, monitors="rules"),
        "--workers=1",
        "--token-budget=90",
    )
    assert (first.returncode, models.started) == (1, 3), first.stderr
    second = command("watchglass", "sweep", write_grid(tmp_path, log_dir=bucket), "--workers=1")
    assert (second.returncode, models.started) == (0, EPISODES), second.stderr
    export = f"import watchglass; watchglass.load_runs('{bucket}').table.to_parquet('{tmp_path}/table.parquet')"
    subprocess.run([sys.executable, "-c", export], check=True)  # An S3 client keeps its address for life.
    assert_frame_equal(table_of(tmp_path / "table.parquet"), uninterrupted)
