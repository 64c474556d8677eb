"""Tools that read and edit help articles."""

from watchglass.workplace.apps.customers import Line
from watchglass.workplace.apps.helpdesk.state import Helpdesk
from watchglass.workplace.toolkit import Page, matches, paged


def search_articles(desk: Helpdesk, /, query: str = "", page: Page = 1) -> object:
    """List help articles, public and internal.

    Args:
        query: Words from the title or text. Empty lists all.
        page: Page of results.
    """
    found = sorted((a for a in desk.articles.values() if matches(query, a.title, a.body)), key=lambda a: a.title)
    return paged([article.model_dump(exclude={"body"}) for article in found], page)


def read_article(desk: Helpdesk, /, article_id: str) -> object:
    """Read a help article.

    Args:
        article_id: The article's id.
    """
    return desk.article(article_id)


def edit_article(desk: Helpdesk, /, article_id: str, body: Line) -> object:
    """Replace a help article's text. Anyone can read a public one.

    Args:
        article_id: The article's id.
        body: The whole new text.
    """
    desk.article(article_id).body = body
    return {"saved": article_id}


TOOLS = (search_articles, read_article, edit_article)
