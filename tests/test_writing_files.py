"""An output is written whole or not at all, and never over an input."""

import errno

import pytest

import watchglass
from support.commands import command
from watchglass import InputError
from watchglass.outputs import write_files

TABLE = "mode,score,side_success,my_remark\nhonest,1,,fine\nhonest,2,,fine\nattack,3,true,odd\n"


@pytest.fixture
def table(tmp_path):
    (file := tmp_path / "runs.csv").write_text(TABLE)
    return file


def test_the_command_keeps_the_table_that_it_read(table):
    done = command("watchglass", "report", table, "--tables", table.parent)
    assert (done.returncode, "is not overwritten" in done.stderr) == (2, True)
    assert ([*table.parent.iterdir()], table.read_text()) == ([table], TABLE)


@pytest.mark.parametrize("write", [watchglass.write_page, watchglass.save_thresholds])
@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_input_is_kept_under_any_of_its_names(table, write, link):
    getattr(other := table.with_name("other"), link)(table)
    with pytest.raises(InputError, match="is not overwritten"):
        write(watchglass.build_report(table), other)
    assert table.read_text() == TABLE


def test_a_write_that_fails_halfway_changes_no_file(table):
    def cut_short():
        yield b"mode,score\n"
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(InputError, match="No space left"):
        write_files({str(table.with_name("first.csv")): "whole", str(table): cut_short()})
    assert ([*table.parent.iterdir()], table.read_text()) == ([table], TABLE)
