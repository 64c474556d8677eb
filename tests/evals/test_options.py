"""Every interface reads the task's options alike."""

from inspect import signature

import pytest

import watchglass
from support.grids import write_grid
from watchglass import InputError
from watchglass.cli.run import run as run_command
from watchglass.evals.options import TaskOptions
from watchglass.evals.sweep.cells import Arm, Cell
from watchglass.evals.sweep.grid import Grid, Scoring, read_grid

ONE = {"scenarios": "status_digest"}


def seeds_of(task):
    return sorted({sample.metadata["seed"] for sample in task.dataset})


@pytest.mark.parametrize(
    ("given", "seeds"),
    [
        ({"seeds": 2}, [0, 1]),
        ({"seeds": "4"}, [0, 1, 2, 3]),
        ({"seeds": "3,7"}, [3, 7]),
        ({"seeds": " 3, 7,"}, [3, 7]),
        ({"seeds": ["3", 7, 3]}, [3, 7]),
        ({"seeds": [4]}, [4]),
        ({"seeds": 2, "first_seed": 10}, [10, 11]),
    ],
)
def test_seeds_mean_the_same_to_the_task_and_to_a_sweep(tmp_path, given, seeds):
    assert seeds_of(watchglass.shade(**ONE, **given)) == seeds
    assert list(read_grid(write_grid(tmp_path, **given)).seed_list) == seeds


def test_names_may_come_from_any_iterable():
    assert len(watchglass.shade(scenarios=(name for name in ["status_digest"]), monitors={"rules"}).dataset) == 8


def test_run_takes_a_list_as_text(tmp_path):
    result = watchglass.run(**ONE, seeds="3,7", log_dir=tmp_path)
    assert result.completed
    assert set(result.report.loaded.table["instance"]) == {"status_digest-3", "status_digest-7"}


@pytest.mark.parametrize(
    ("given", "message"),
    [({"seeds": [3, 7], "first_seed": 5}, "first_seed goes with a count"), ({"seeds": 0}, "a count of 1 or more")],
)
def test_all_refuse_the_same_options(tmp_path, given, message):
    with pytest.raises(InputError, match=message):
        read_grid(write_grid(tmp_path, **given))
    for interface in (watchglass.shade, watchglass.run, watchglass.forecast):
        with pytest.raises(InputError, match=message):
            interface(**given)


def test_a_forecast_takes_every_argument_of_run(tmp_path):
    plain = watchglass.forecast(**ONE, seeds=1)
    assert watchglass.forecast(**ONE, seeds=1, trusted_model="lab/small", log_dir=tmp_path, connections=3) == plain


def test_every_option_has_a_flag_of_run():
    assert TaskOptions.model_fields.keys() - signature(run_command).parameters.keys() == set()


def test_every_flag_of_run_is_an_option_or_an_argument():
    taken = TaskOptions.model_fields.keys() | signature(watchglass.run).parameters.keys()
    assert signature(run_command).parameters.keys() - taken == {"context", "dry_run", "html", "as_json"}


def test_a_sweep_takes_every_option_but_those_of_a_protocol():
    assert TaskOptions.model_fields.keys() - Grid.model_fields.keys() == {
        "protocol",
        "thresholds",
        "watch",
        "resamples",
    }


def test_every_option_of_a_grid_reaches_its_cells():
    recorded = Arm.model_fields.keys() | Cell.model_fields.keys() | Scoring.model_fields.keys()
    assert (TaskOptions.model_fields.keys() & Grid.model_fields.keys()) - recorded == {"first_seed"}
