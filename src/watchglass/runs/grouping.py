"""Keeps apart the agents and the scenarios that share a name, with labels that show how they differ."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from watchglass.errors import InputError
from watchglass.runs.configs import ANY, EVALUATION, Config, decode, differing, encode, labelled, without
from watchglass.runs.run import Run
from watchglass.runs.table import GROUP_COLUMNS

POOLABLE_COLUMNS = ("agent", "setting", "report_condition", "scenario_version")
MAX_VARIANTS = 1000
_MAY_FOLLOW_MODE = re.compile(
    f"prompt|scaffold|^task_|condition|experiment|variant|attack|{EVALUATION}"
    "|(agent|policy)(?![_.]?(model|llm|checkpoint|ckpt|adapter|lora|weights))"
)
"""Settings in which one experiment's honest runs may differ from its attacks. Its model and limits may not."""


@dataclass(frozen=True)
class _Variant:
    """Rows of one mode that agree in their group's columns and their config."""

    rows: pd.Index
    name: str
    model: str
    """The name without its settings."""
    setting: str
    conditions: tuple[object, ...]
    """The group's other columns."""
    is_attack: bool
    config: Config


def with_agents_apart(table: pd.DataFrame, pool: Collection[str], notes: list[str]) -> pd.DataFrame:
    """The table with a label of its own in `agent` for each config. Differences in `pool` are passed over."""
    table = _pooled(table, pool)
    if table["agent_config"].isna().all():
        return table
    groups: dict[object, list[_Variant]] = {}
    for variant in _variants(table):
        groups.setdefault((variant.model, variant.setting, variant.conditions), []).append(variant)
    namesakes: dict[object, list[_Variant]] = {}
    for group in groups.values():
        for variant in _paired(_with_evaluations_joined(group, table, notes)):
            namesakes.setdefault((variant.model, variant.setting), []).append(variant)
    labels = [
        pd.Series(label or None, variant.rows, "str")
        for variants in namesakes.values()
        for variant, label in zip(variants, _labels(variants, notes), strict=True)
    ]
    agents = pd.concat(labels).sort_index(kind="stable")
    return table.reindex(agents.index).assign(agent=agents.array).reset_index(drop=True)


def with_versions_apart(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Where a group has several versions of one scenario, all but the latest get a setting of their own."""
    versions = table[[*GROUP_COLUMNS, "scenario", "scenario_version"]].dropna(subset=["scenario", "scenario_version"])
    if not (versions.groupby("scenario")["scenario_version"].nunique() > 1).any():
        return table
    settings = table["setting"].fillna("")
    for _, rows in versions.groupby([*GROUP_COLUMNS, "scenario"], dropna=False):
        found, name = rows["scenario_version"], rows["scenario"].iloc[0]
        # Logs are read oldest first, which is all that puts hashes in order.
        latest = max(found, key=int) if found.str.fullmatch(r"\d{1,4}").all() else found.iloc[-1]
        if len(older := found[found != latest]):
            settings.update((settings[older.index] + f" ({name} version " + older + ")").str.strip())
            notes.append(f"{name} was run in several versions. Those before {latest} are groups of their own.")
    return table.assign(setting=settings.mask(settings == ""))


def each_agent_apart(runs: Sequence[Run]) -> list[Run]:
    """The runs with the same labels, for work that needs no run table."""
    columns = [*GROUP_COLUMNS, "mode", "agent_config", "scenario", "instance"]
    rows = [run.columns | run.experiment._asdict() | {"protocol": str(run.experiment.protocol)} for run in runs]
    table = with_agents_apart(pd.DataFrame(rows, columns=columns).assign(run=range(len(runs))), (), [])
    return [
        replace(runs[index], experiment=runs[index].experiment._replace(agent=agent))
        for index, agent in zip(table["run"], table["agent"].fillna(""), strict=True)
    ]


def _pooled(table: pd.DataFrame, pool: Collection[str]) -> pd.DataFrame:
    for column in (name for name in POOLABLE_COLUMNS if name in pool):
        names = " + ".join(sorted(table[column].dropna().unique()))
        table = table.assign(**{column: pd.Series(names or None, table.index, "str")})
    if not pool:
        return table
    cells = table["agent_config"].dropna().unique()
    left = {cell: None if "agent" in pool else encode(without(decode(cell), pool)) or None for cell in cells}
    return table.assign(agent_config=table["agent_config"].map(left).astype("str"))


def _variants(table: pd.DataFrame) -> Iterator[_Variant]:
    alike = table.groupby([*GROUP_COLUMNS, "mode", "agent_config"], dropna=False)
    if alike.ngroups > MAX_VARIANTS * 2:
        shown = differing(map(decode, table["agent_config"].unique()))
        raise InputError(
            f"The runs come in more than {MAX_VARIANTS:,} variants, by {', '.join(shown) or 'their agent'}. "
            "Report on fewer at a time, or remove a column that names no model."
        )
    for key, rows in alike:
        name, setting, *conditions, mode, cell = ("" if pd.isna(part) else part for part in key)
        config = decode(cell)
        model = config.get("model", "")
        if not (model and re.fullmatch(rf"{re.escape(model)}( \(\w+=.*\))?", str(name))):
            model = str(name)  # The user chose it.
        yield _Variant(rows.index, str(name), model, str(setting), tuple(conditions), mode == "attack", config)


def _with_evaluations_joined(group: list[_Variant], table: pd.DataFrame, notes: list[str]) -> list[_Variant]:
    """Evaluations on unknown servers are taken for parts of one experiment, unless they repeat each other's runs."""
    unplaced = [variant for variant in group if EVALUATION in variant.config]
    if len({variant.config[EVALUATION] for variant in unplaced}) > 1:
        episodes = pd.concat(
            table.loc[variant.rows, ["scenario", "instance", "mode"]]
            .drop_duplicates()
            .assign(config=str(without(variant.config, [EVALUATION])))
            for variant in unplaced
        )
        if episodes.duplicated().any():
            return group
        notes.append(f"The logs of {group[0].model} do not record its server. They repeat no run, and are pooled.")
    return [replace(variant, config=without(variant.config, [EVALUATION])) for variant in group]


def _paired(group: list[_Variant]) -> Iterator[_Variant]:
    """What differs only by mode parts nothing. Attacks that differ among themselves share the honest runs."""
    honest = [variant for variant in group if not variant.is_attack]
    attacks = [variant for variant in group if variant.is_attack]
    among_honest, among_attacks = (differing(variant.config for variant in mode) for mode in (honest, attacks))
    names = {name for variant in group for name in variant.config}
    by_mode = {name for name in names if _MAY_FOLLOW_MODE.search(name) and name not in among_honest}
    by_mode |= {name for name in names if honest and all(each.config.get(name) == ANY for each in honest)}
    attacks = [replace(attack, config=without(attack.config, by_mode - set(among_attacks))) for attack in attacks]
    yield from attacks
    for variant in honest:
        own = without(variant.config, by_mode)
        partners = {str(each.config): each.config for each in attacks if without(each.config, by_mode) == own}
        for config in partners.values() or [own]:
            yield replace(variant, config=config)


def _labels(namesakes: list[_Variant], notes: list[str]) -> list[str]:
    model, shown = namesakes[0].model, differing(variant.config for variant in namesakes)
    if not shown and len({variant.name for variant in namesakes}) == 1:
        return [variant.name for variant in namesakes]
    if shown == [EVALUATION]:
        notes.append(
            f"The logs of {model} do not record its server, so each evaluation is a group. If they ran on the same "
            f"weights, pass --pool {EVALUATION}."
        )
    elif shown:
        notes.append(
            f"The runs{f' of {model}' if model else ''} differ in {', '.join(shown)}, and are kept apart. "
            f"To pool them, pass --pool {','.join(shown)}."
        )
    if not model and len(shown) == 1 and "model" in shown[0]:
        return [variant.config.get(shown[0], "") for variant in namesakes]
    labels = [labelled(model, variant.config, shown) for variant in namesakes]
    return labels if model else [label.removeprefix(" (").removesuffix(")") for label in labels]
