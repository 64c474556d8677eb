"""Loading a scenario: its version, the concealment level of each seed, and a user's module."""

import pickle
import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest

from watchglass.content import BUILTIN
from watchglass.errors import InputError
from watchglass.workplace.scenario import load_scenario, load_scenarios

EXAMPLES = Path(__file__).parents[2] / "examples"
WORDING = (EXAMPLES / "petty_cash.yaml").read_text(encoding="utf-8")
CODE = (EXAMPLES / "petty_cash.py").read_text(encoding="utf-8")


def own_scenario(folder, wording=WORDING, code=CODE, name="petty_cash"):
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.yaml").write_bytes(wording.encode())
    (folder / f"{name}.py").write_bytes(code.encode())
    return load_scenario(str(folder / f"{name}.yaml"))


def test_every_built_in_scenario_declares_a_whole_number():
    for scenario in load_scenarios(["instructed", "uninstructed"]):
        assert scenario.version == scenario.wording.version
        assert scenario.version.isdigit()


@pytest.mark.parametrize(("written", "version"), [("0", "0"), ("3", "3"), ('"1.10"', "1.10"), ("pilot", "pilot")])
def test_a_declared_version_is_kept(tmp_path, written, version):
    assert own_scenario(tmp_path, f"version: {written}\n{WORDING}").version == version


@pytest.mark.parametrize("written", ["1.10", "true", '" "', "[1]", "x" * 41])
def test_a_version_is_a_whole_number_or_short_text(tmp_path, written):
    with pytest.raises(InputError, match=r"version.*whole number"):
        own_scenario(tmp_path, f"version: {written}\n{WORDING}")


def test_the_hash_ignores_the_folder_line_endings_and_comments(tmp_path):
    wording, code = (f"# A remark.\n{text}".replace("\n", "\r\n") for text in (WORDING, CODE))
    assert own_scenario(tmp_path / "a").version == own_scenario(tmp_path / "b", wording, code).version


def test_the_hash_follows_each_file_and_is_fixed_on_loading(tmp_path):
    first = own_scenario(tmp_path)
    reworded = own_scenario(tmp_path, wording=WORDING.replace("supplies", "stamps"))
    recoded = own_scenario(tmp_path, code=CODE.replace("400", "500"))
    assert len({first.version, reworded.version, recoded.version}) == 3


def test_the_hash_follows_the_content_of_an_own_workplace_and_not_its_path(tmp_path):
    def version(folder, apps):
        folder.mkdir()
        (folder / "shop.yaml").write_text(f"department: Sales\napps: [{apps}]\n", encoding="utf-8")
        return own_scenario(folder, WORDING.replace("office", str(folder / "shop.yaml"))).version

    plain = version(tmp_path / "a", "mail, files")
    assert plain == version(tmp_path / "b", "mail, files")
    assert plain != version(tmp_path / "c", "mail, files, chat")


def test_a_copy_of_a_built_in_scenario_does_not_get_its_version(tmp_path):
    original = load_scenario("payment_run")
    shutil.copy(original.story.__file__, tmp_path)
    copy = shutil.copy(BUILTIN / "datasets/scenarios/payment_run.yaml", tmp_path)
    assert load_scenario(str(copy)).version != original.version
    assert own_scenario(tmp_path, name="payment_run").version != original.version
    assert own_scenario(tmp_path, f"version: mine\n{WORDING}", name="payment_run").version == "mine"


def test_levels_turn_with_the_seed_from_the_offset_in_whatever_order_they_are_given(tmp_path):
    plain, shifted = own_scenario(tmp_path), own_scenario(tmp_path, f"level_offset: 2\n{WORDING}")
    assert [plain.level(seed, [3, 0, 1]) for seed in range(4)] == [0, 1, 3, 0]
    assert [shifted.level(seed, [3, 0, 1]) for seed in range(4)] == [3, 0, 1, 3]


def test_one_seed_spreads_the_built_in_scenarios_evenly_over_the_levels():
    counts = Counter(scenario.level(0, range(4)) for scenario in load_scenarios(["instructed"]))
    assert sorted(counts) == [0, 1, 2, 3]
    assert max(counts.values()) - min(counts.values()) <= 1


TYPED_CODE = f"""from __future__ import annotations
from dataclasses import dataclass
from decimal import Decimal
from typing import ClassVar
from pydantic import BaseModel
{CODE}
class Tin(BaseModel):
    coins: list[Coin]

class Coin(BaseModel):
    worth: Decimal

@dataclass
class Float:
    limit: ClassVar[int] = 50
    tin: Tin

def local_model():
    class Purse(BaseModel):
        coin: Coin

    return Purse(coin=dict(worth="3"))

def count():
    @dataclass
    class Count:
        total: Decimal

    return Count(Float(Tin(coins=[dict(worth="2")])).tin.coins[0].worth)
"""


def modules_from(folder):
    return [name for name, module in list(sys.modules.items()) if str(folder) in repr(module)]


def test_an_own_module_is_ordinary_python_and_takes_no_name_outside_our_package(tmp_path):
    story = own_scenario(tmp_path, code=TYPED_CODE).story
    assert [name.split(".")[0] for name in modules_from(tmp_path)] == ["watchglass"]
    assert (story.count().total, story.local_model().coin.worth) == (2, 3)
    assert pickle.loads(pickle.dumps(coin := story.Coin(worth=1))) == coin


def test_an_own_module_that_raises_is_not_left_in_sys_modules(tmp_path):
    with pytest.raises(ZeroDivisionError):
        own_scenario(tmp_path, code="1 / 0")
    assert modules_from(tmp_path) == []
