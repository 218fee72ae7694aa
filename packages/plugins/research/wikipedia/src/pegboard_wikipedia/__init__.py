"""Wikipedia, through the MediaWiki Action API."""

import re
from typing import Annotated, Any
from urllib.parse import quote, unquote

from pydantic import BaseModel, Field

from pegboard import (
    Context,
    Cursor,
    Limit,
    NotFound,
    Page,
    Plugin,
    RateLimitExceeded,
    Table,
    UpstreamError,
    cursor_number,
    html_to_text,
    page_text,
)

# It becomes part of a host name.
Language = Annotated[str, Field(pattern=r"^[a-z]{2,6}(-[a-z]{1,9}){0,2}$")]
ARTICLE_URL = re.compile(r"(?:https?://)?([a-z-]+)\.(?:m\.)?wikipedia\.org/wiki/([^?#]+)")


class Config(BaseModel):
    language: Language = Field(default="en", description="The edition to use by default.")
    contact: str | None = Field(
        default=None, description="Your e-mail address or site, which Wikimedia asks clients for."
    )


plugin = Plugin(
    "wikipedia",
    title="Wikipedia",
    category="research",
    icon="📖",
    keywords=["encyclopedia", "wiki", "facts", "general knowledge"],
    evidence="recorded replies",
    config=Config,
    network=["*.wikipedia.org"],
    instructions="Read an article by its title, and search only when you do not know one. If the "
    "result has other_matches, check that the right subject was chosen. Link to the article.",
)


class Match(BaseModel):
    title: str
    snippet: str | None
    url: str


class Article(BaseModel):
    title: str
    url: str
    other_matches: list[str] = Field(
        description="Other articles that an unclear title could have meant."
    )
    text: str
    next_cursor: str | None


@plugin.tool(
    title="Search Wikipedia",
    keywords=["look up", "topic", "which page", "find entry"],
    examples=[{"query": "tallest lighthouse", "limit": 2}],
    cache=600,
    view=Table("items", ["title", "snippet"]),
)
async def wikipedia_search(
    ctx: Context[Config],
    query: Annotated[str, Field(min_length=1, max_length=300)],
    language: Language | None = None,
    limit: Limit = 10,
    cursor: Cursor = None,
) -> Page[Match]:
    """Find Wikipedia articles about a subject, with a snippet of each.

    Args:
        query: What to look for.
        language: The edition's code, such as "de". The user's own by default.
    """
    return await search(ctx, language or ctx.config.language, query, limit, cursor_number(cursor))


@plugin.tool(
    title="Read a Wikipedia article",
    keywords=[
        "who was",
        "what is",
        "tell me about",
        "biography",
        "history of",
        "explain",
        "when was",
        "born",
        "died",
        "capital of",
        "invented",
        "trivia",
    ],
    examples=[{"title": "Lighthouse"}],
    cache=600,
)
async def wikipedia_article(
    ctx: Context[Config],
    title: Annotated[str, Field(min_length=1, max_length=1000)],
    language: Language | None = None,
    cursor: Cursor = None,
) -> Article:
    """Read the Wikipedia article on a person, place, event or idea, from its summary onwards.

    Args:
        title: The article's title or address. An unclear title gives the best match.
        language: The edition's code, such as "de". The user's own by default.
        cursor: The next_cursor of the previous part of a long article.
    """
    language = language or ctx.config.language
    if link := ARTICLE_URL.match(title.strip()):
        language, title = link[1], unquote(link[2]).replace("_", " ")
    page, rivals = await find_article(ctx, language, title)
    text, next_cursor = page_text(page["extract"], cursor, size=6000)
    return Article(
        title=page["title"],
        url=page["fullurl"],
        other_matches=rivals,
        text=text,
        next_cursor=next_cursor,
    )


async def find_article(ctx: Context[Config], language: str, title: str) -> tuple[Any, list[str]]:
    """The article of that title or else the best that a search finds, and its rivals."""
    if page := await exact_article(ctx, language, title):
        return page, []
    titles = [match.title for match in (await search(ctx, language, title, limit=6)).items]
    for place, candidate in enumerate(titles):
        if page := await exact_article(ctx, language, candidate):
            return page, titles[place + 1 :]
    raise NotFound(f"{language}.wikipedia.org has no article on {title!r}. Try other words.")


async def exact_article(ctx: Context[Config], language: str, title: str) -> Any:
    """None if there is no such page, or if it only lists the meanings of a name."""
    reply = await ask(
        ctx,
        language,
        titles=title.replace("|", " "),  # a bar would separate two titles
        prop="extracts|info|pageprops",
        explaintext=1,
        inprop="url",
        ppprop="disambiguation",
        redirects=1,
    )
    if "interwiki" in reply["query"]:  # a title such as "fr:Paris" belongs to another wiki
        return None
    [page] = reply["query"]["pages"].values()
    return page if "pageid" in page and "disambiguation" not in page.get("pageprops", ()) else None


async def search(
    ctx: Context[Config], language: str, query: str, limit: int, offset: int = 0
) -> Page[Match]:
    reply = await ask(
        ctx,
        language,
        list="search",
        srsearch=query,
        srprop="snippet",
        srlimit=limit,
        sroffset=offset,
    )
    articles = f"https://{language}.wikipedia.org/wiki/"
    return Page(
        items=[
            Match(
                title=row["title"],
                snippet=html_to_text(row.get("snippet")) or None,
                url=articles + quote(row["title"].replace(" ", "_")),
            )
            for row in reply["query"]["search"]
        ],
        next_cursor=str(reply["continue"]["sroffset"]) if "continue" in reply else None,
        total=reply["query"].get("searchinfo", {}).get("totalhits"),
    )


async def ask(ctx: Context[Config], language: str, **params: Any) -> Any:
    contact = ctx.config.contact
    response = await ctx.http.get(
        f"https://{language}.wikipedia.org/w/api.php",
        params={"action": "query", "format": "json", **params},
        headers={"User-Agent": f"Pegboard ({contact})" if contact else None},
        cache=600,  # so that every part of an article is cut from the same copy
        accept=(429,),
    )
    if response.status_code == 429:
        raise RateLimitExceeded(
            "Wikipedia is limiting requests. Wait a minute, and see that contact is set in "
            "[plugins.wikipedia]."
        )
    reply = response.json()
    if error := reply.get("error"):  # it comes with HTTP 200
        raise UpstreamError(f"Wikipedia refused the request: {error['info']} Check the arguments.")
    return reply
