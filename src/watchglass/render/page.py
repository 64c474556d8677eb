"""A document as one HTML page."""

import base64
from collections.abc import Iterable, Iterator

import jinja2

from watchglass.render.document import Block, Figure, Heading, Legend, PageOnly
from watchglass.render.figures import drawn


def page_of(document: Iterable[Block]) -> str:
    """The page needs no network and runs no script."""
    blocks = list(_made(document))
    title = next((block for block in blocks if isinstance(block, Heading)), Heading("watchglass"))
    legends = [block for block in blocks if isinstance(block, Legend)]
    body = [block for block in blocks if block is not title and not isinstance(block, Legend)]
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    templates.globals |= {"as_image": _as_image, "kind_of": lambda block: type(block).__name__}
    return templates.get_template("page.html").render(title=title, blocks=legends + body)


def _made(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from _made(block.make()) if isinstance(block, PageOnly) else [block]


def _as_image(figure: Figure) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(drawn(figure, 'svg')).decode()}"
