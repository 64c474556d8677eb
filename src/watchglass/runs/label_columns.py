"""Finds the columns of a user's table that name what was run, such as `model`, so that they are not passed over."""

import re

import pandas as pd

from watchglass.content import digest_of
from watchglass.runs.configs import decode, encode, server_name

_NAMES_A_MODEL = re.compile(
    r"(^|_)(model|llm|checkpoint|ckpt|adapter|weights|temperature|top_p|effort_level|reasoning_effort|server|endpoint|"
    r"base_url|provider)(_(name|id|version|path))?$"
)
_NAMES_A_VARIANT = re.compile(
    r"(^|_)(agent|scaffold|policy|monitor|judge|detector|prompt|condition|experiment|variant)(_(name|id|version|type))?$"
)
_LONGEST = 80


def is_label_column(name: str) -> bool:
    """Whether a column of this name may tell one agent or monitor from another."""
    return bool(_NAMES_A_MODEL.search(name.lower()) or _NAMES_A_VARIANT.search(name))


def with_labels(table: pd.DataFrame, labels: pd.DataFrame) -> "pd.Series[str]":
    """The run table's `agent_config`, with the values of those `labels` that do name what was run."""
    names = [name for name in labels if _is_label(str(name), labels[name], table)]
    if not names:
        return table["agent_config"]
    cells = labels[names].assign(agent_config=table["agent_config"]).fillna("")
    configs = [
        encode(decode(config) | {str(name): _shown(value) for name, value in zip(names, values, strict=True) if value})
        for *values, config in cells.drop_duplicates().itertuples(index=False)
    ]
    variant = cells.groupby(list(cells.columns), sort=False).ngroup()
    return pd.Series([config or None for config in configs], dtype="str").iloc[variant].set_axis(table.index)


def _is_label(name: str, cells: "pd.Series[str]", table: pd.DataFrame) -> bool:
    """A column called `prompt` may hold each task's text instead, and one called `judge` its scores."""
    if _NAMES_A_MODEL.search(name):
        return True
    values = pd.Series(cells.dropna().unique())
    is_number = pd.to_numeric(values, errors="coerce").notna() | values.str.lower().isin(["true", "false"])
    if re.search("(monitor|judge|detector)$", name) and is_number.all():
        return False
    problems = table[["scenario", "instance", "mode"]].assign(value=cells)
    if table["instance"].notna().any():
        problems = problems.drop_duplicates()
    return len(values) == 1 or bool(problems.duplicated(["mode", "value"])[problems["value"].notna()].any())


def _shown(value: str) -> str:
    if re.match(r"https?://[^\s\[\]]+$", value):
        return server_name(value)
    return value if len(value) <= _LONGEST else f"{value[:20]}… #{digest_of(value)}"
