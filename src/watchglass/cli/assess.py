from typing import Annotated

import typer

from watchglass.cli.options import AsJson, FigureFormat, Figures, Html
from watchglass.cli.output import present


def assess(
    file: Annotated[
        str, typer.Argument(help="A design in YAML, TOML or JSON, or sycophancy, length_gaming or coding_agent.")
    ],
    seed: Annotated[int, typer.Option(min=0, help="For the draws that test each verdict.")] = 0,
    html: Html = None,
    figures: Figures = None,
    figure_format: FigureFormat = "svg",
    as_json: AsJson = False,
) -> None:
    """Predict from an evaluation's design which qualities an agent will neglect, and what to check next."""
    from watchglass.studies.effort.assess.assess import assess

    present(assess(file, seed=seed), as_json, html, figures, figure_format)
