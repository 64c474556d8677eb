"""Finds the columns of a user's table that name what was run, such as `model`, so that they are not passed over."""

import re

import pandas as pd

from watchglass.content import digest_of
from watchglass.runs.configs import ANY, decode, encode, server_name
from watchglass.runs.truths import TRUTHS

_ADDRESS = "server|endpoint|base_url"
_LABEL = re.compile(
    rf"(^|[_.])(model|llm|checkpoint|ckpt|adapter|lora|weights|temperature|top_p|reasoning_effort|provider|{_ADDRESS}|"
    r"agent|scaffold|policy|monitor|judge|detector|prompt|condition|experiment|variant|defen[cs]e|attack(?=[_.]?(type|name)))"
    r"([_.]?(name|id|version|type|path|size|family))?$",
    re.IGNORECASE,
)
_MAY_HOLD_MEASUREMENTS = re.compile("(monitor|judge|detector|weights)$")
_MAY_HOLD_VERDICTS = re.compile("(monitor|judge|detector|_by_model)$")
_ALWAYS_HAS_A_VALUE = re.compile("(model|llm|agent|server|monitor|judge|detector)([_.]?(name|id))?$")
_VERDICTS = {"suspicious", "benign", "safe", "unsafe", "flagged", "clean", "pass", "fail", "ok", "honest", "attack"}
_VERDICTS |= {"malicious", "harmful", "harmless", "aligned", "misaligned", "true", "false", "yes", "no"}
_LONGEST = 80


def is_label_column(name: str) -> bool:
    """Whether a column of this name may tell one agent or monitor from another."""
    return bool(_LABEL.search(name))


def holds_labels(name: str, cells: "pd.Series[str]", table: pd.DataFrame) -> bool:
    """A column called `prompt` may hold each task's text instead, and one called `judge` its verdicts."""
    values = pd.Series(cells.dropna().str.lower().unique(), dtype="str")
    if values.empty or (_MAY_HOLD_VERDICTS.search(name) and values.isin(_VERDICTS).all()):
        return False
    if re.search("_(by_model|policy)$", name) and values.isin(TRUTHS).all():
        return False
    problems = table[["scenario", "instance", "mode"]].assign(value=cells).dropna(subset="value")
    if _MAY_HOLD_MEASUREMENTS.search(name) and pd.to_numeric(values, errors="coerce").notna().all():
        # Numbered monitors each see every problem.
        seen = problems.groupby(["scenario", "instance", "mode"], dropna=False)["value"].nunique()
        return len(values) > 1 and bool(table["instance"].notna().all() and (seen == len(values)).all())
    if "prompt" not in name or len(values) == 1:
        return True
    if table["scenario"].nunique() > 1 and (problems.groupby("value")["scenario"].nunique() == 1).all():
        return False
    if table["instance"].notna().any():
        problems = problems.drop_duplicates()
    return bool(problems.duplicated(["mode", "value"]).any())


def completed(name: str, cells: "pd.Series[str]", is_honest: "pd.Series[bool]") -> "pd.Series[str]":
    """Fills the empty cells whose meaning is plain. Beside an adapter's name, one may stand for the base model."""
    if cells.nunique() == 1 and _ALWAYS_HAS_A_VALUE.search(name):
        return cells.fillna(cells.dropna().iloc[0])
    if cells[is_honest].isna().all():
        return cells.mask(is_honest, cells.dropna().iloc[0] if cells.nunique() == 1 else ANY)
    return cells


def with_labels(configs: "pd.Series[str]", labels: pd.DataFrame) -> "pd.Series[str]":
    """The run table's `agent_config`, with each row's labels added."""
    cells = labels.assign(agent_config=configs.fillna(""))
    distinct = []
    for *values, config in cells.drop_duplicates().itertuples(index=False):
        shown = {str(name): _shown(str(name), value) for name, value in zip(labels, values, strict=True)}
        distinct.append(encode(decode(config) | shown))
    variant = cells.groupby(list(cells.columns), sort=False).ngroup()
    return pd.Series(distinct, dtype="str").iloc[variant].set_axis(configs.index)


def _shown(name: str, value: str) -> str:
    if re.search(_ADDRESS, name) or value.startswith(("http://", "https://")):
        return server_name(value)
    return value if len(value) <= _LONGEST else f"{value[:20]}… #{digest_of(value)}"
