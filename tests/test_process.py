"""The library leaves the caller's process as it found it."""

import csv
import os

import watchglass
from support.server import says


def test_reading_a_table_with_a_long_cell_keeps_the_csv_limit(tmp_path):
    (table := tmp_path / "runs.csv").write_text(f"mode,score,remark\nhonest,1,{'x' * 200_000}\n")
    limit = csv.field_size_limit()
    assert (len(watchglass.load_runs(table).table), csv.field_size_limit()) == (1, limit)


def test_a_dotenv_file_serves_the_call_and_is_then_forgotten(server, simulated_run, tmp_path, monkeypatch):
    server.models["monitor"] = lambda request: says("<score>5</score>")
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text(f"LOCAL_API_KEY={os.environ['LOCAL_API_KEY']}\n")
    monkeypatch.delenv("LOCAL_API_KEY")
    watchglass.rescore(simulated_run.log, monitors="trajectory", model="openai-api/local/monitor", out=tmp_path / "out")
    assert (len(server.requests), "LOCAL_API_KEY" in os.environ) == (16, False)
