"""Films and TV series from TMDB."""

import datetime as dt
import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from pegboard import (
    Card,
    Context,
    Cursor,
    NotFound,
    Page,
    Plugin,
    QueryKey,
    Table,
    best_match,
    cursor_number,
    shorten,
)

Country = Annotated[str, Field(pattern=r"^[A-Za-z]{2}$")]
Kind = Literal["any", "movie", "tv"]
Name = Annotated[str, Field(pattern=r"\S", max_length=300)]
Year = Annotated[int, Field(ge=1870, le=2100)]

LAST_PAGE = 500  # the service refuses later ones, whatever total_pages says
OFFERS = {
    "flatrate": "subscription",
    "free": "free",
    "ads": "with ads",
    "rent": "rent",
    "buy": "buy",
}
TITLES = Table("items", ["title", "kind", "released", "rating"])


class Config(BaseModel):
    country: Country = Field("US", description="Whose streaming services to list, such as GB.")
    language: str = Field("en-US", description="The language of titles and plots, such as de-DE.")


plugin = Plugin(
    "movies",
    title="Movies and TV",
    category="media",
    icon="🎬",
    keywords=["tmdb", "film", "series", "show", "cinema", "television"],
    evidence="docs only",
    config=Config,
    base_url="https://api.themoviedb.org/3",
    auth=QueryKey("api_key", env="TMDB_API_KEY", help="https://www.themoviedb.org/settings/api"),
    instructions="Remakes share titles, so give the year when it is known and check "
    "other_matches. Credit JustWatch when you say where to watch something.",
)


class Title(BaseModel):
    id: str = Field(description='Such as "movie/550" or "tv/1399".')
    kind: Literal["movie", "tv"]
    title: str
    released: dt.date | None
    rating: float | None = Field(description="Viewers' average, out of 10.")
    votes: int | None
    overview: str | None


class Role(BaseModel):
    actor: str
    character: str | None


class Details(Title):
    genres: list[str]
    status: str
    runtime_minutes: int | None
    seasons: int | None
    episodes: int | None
    made_by: list[str] = Field(description="A film's directors, or a series' creators.")
    cast: list[Role]
    country: str
    where_to_watch: dict[str, list[str]] = Field(description="Services in country, by JustWatch.")
    url: str
    other_matches: list[Title]


class Similar(Page[Title]):
    similar_to: str = Field(description="The id of the title that was matched.")
    matches: list[Title] = Field(description="What the name could mean. The first was used.")


@plugin.tool(
    title="Search films and series",
    keywords=["movie", "show", "look up", "what year", "remake"],
    examples=[{"query": "Dune", "kind": "movie"}],
    cache=3600,
    view=TITLES,
)
async def movies_search(
    ctx: Context[Config],
    query: Name,
    kind: Kind = "any",
    year: Year | None = None,
    cursor: Cursor = None,
) -> Page[Title]:
    """Find films and TV series by title.

    Args:
        query: Words from the title.
        kind: Films, series or both.
        year: The year in which it first came out.
    """
    if kind != "any":
        year_field = "primary_release_year" if kind == "movie" else "first_air_date_year"
        params = {"query": query, year_field: year}
        return await fetch_titles(ctx, f"/search/{kind}", kind, cursor, params)
    page = await fetch_titles(ctx, "/search/multi", kind, cursor, {"query": query})
    if year:  # the combined search ignores a year
        page.items = [item for item in page.items if item.released and item.released.year == year]
    return page


@plugin.tool(
    title="About a film or series",
    keywords=[
        "who directed",
        "actors",
        "streaming",
        "netflix",
        "how long",
        "seasons",
        "imdb",
        "who stars",
        "starring",
        "episodes",
        "runtime",
    ],
    examples=[{"title": "Dune", "year": 2021}],
    cache=3600,
    view=Card("title", ["released", "rating", "genres", "made_by", "overview"]),
)
async def movies_details(
    ctx: Context[Config],
    title: Name,
    kind: Kind = "any",
    year: Year | None = None,
    country: Country | None = None,
) -> Details:
    """A film's or series' plot, cast and rating, and where to watch it.

    Args:
        title: A title, an id such as "movie/550", or a TMDB link.
        kind: Whether it is a film or a series, if known.
        year: The year in which it first came out.
        country: Whose streaming services to list, such as "GB". The user's by default.
    """
    key, matches = await find_title(ctx, title, kind, year)
    params = {"append_to_response": "credits,watch/providers", "language": ctx.config.language}
    row = (await ctx.http.get(f"/{key}", params=params)).json()
    found = to_title(row, key.partition("/")[0], overview_length=2000)
    directors = (person for person in row["credits"]["crew"] if person["job"] == "Director")
    country = (country or ctx.config.country).upper()
    offers = row["watch/providers"]["results"].get(country, {})
    return Details(
        **dict(found),
        genres=[genre["name"] for genre in row["genres"]],
        status=row["status"],
        runtime_minutes=row.get("runtime") or None,
        seasons=row.get("number_of_seasons"),
        episodes=row.get("number_of_episodes"),
        made_by=[one["name"] for one in (row["created_by"] if found.kind == "tv" else directors)],
        cast=[
            Role(actor=person["name"], character=person["character"] or None)
            for person in row["credits"]["cast"][:10]
        ],
        country=country,
        where_to_watch={
            label: [service["provider_name"] for service in offers[offer]]
            for offer, label in OFFERS.items()
            if offer in offers
        },
        url=f"https://www.themoviedb.org/{key}",
        other_matches=matches[1:],
    )


@plugin.tool(
    title="Trending films and series",
    keywords=["popular", "what to watch tonight", "new movies", "top shows", "hot"],
    examples=[{"kind": "movie", "period": "week"}],
    cache=1800,
    view=TITLES,
)
async def movies_trending(
    ctx: Context[Config],
    kind: Kind = "any",
    period: Literal["day", "week"] = "week",
    cursor: Cursor = None,
) -> Page[Title]:
    """The films and series that people are looking at most, today or this week.

    Args:
        kind: Films, series or both.
        period: How far back to look.
    """
    path = f"/trending/{'all' if kind == 'any' else kind}/{period}"
    return await fetch_titles(ctx, path, kind, cursor, {})


@plugin.tool(
    title="Similar films and series",
    keywords=["movies like", "recommend", "suggest", "what to watch next", "if I liked"],
    examples=[{"title": "Dune", "year": 2021}],
    cache=3600,
    view=TITLES,
)
async def movies_similar(
    ctx: Context[Config],
    title: Name,
    kind: Kind = "any",
    year: Year | None = None,
    cursor: Cursor = None,
) -> Similar:
    """Films or series that fans of one title also enjoy.

    Args:
        title: A title, an id such as "movie/550", or a TMDB link.
        kind: Whether it is a film or a series, if known.
        year: The year in which it first came out.
    """
    key, matches = await find_title(ctx, title, kind, year)
    page = await fetch_titles(ctx, f"/{key}/recommendations", key.partition("/")[0], cursor, {})
    return Similar(**dict(page), similar_to=key, matches=matches)


async def find_title(
    ctx: Context[Config], name: str, kind: Kind, year: int | None
) -> tuple[str, list[Title]]:
    """A title's id and, if it had to be searched for, the best matches."""
    # A bare number is a title, such as 1917. Films and series are also numbered separately.
    if given := re.search(r"(?:^|themoviedb\.org/)((?:movie|tv)/[0-9]+)", name.strip()):
        return given[1], []
    titles = (await movies_search(ctx, name, kind, year)).items
    if not titles:
        raise NotFound(f"TMDB found nothing for {name!r}. Check the title and year, or give kind.")
    choice = best_match(name, titles, lambda item: [item.title], what="title", ranked=True)
    return choice.best.id, [choice.best, *choice.rivals[:3]]


async def fetch_titles(
    ctx: Context[Config], path: str, kind: str, cursor: str | None, params: dict[str, Any]
) -> Page[Title]:
    number = cursor_number(cursor, first=1)
    params = {**params, "page": number, "language": ctx.config.language}
    reply = (await ctx.http.get(path, params=params)).json()
    rows = [(row, row.get("media_type", kind)) for row in reply["results"]]
    return Page(
        items=[to_title(row, its_kind) for row, its_kind in rows if its_kind in ("movie", "tv")],
        next_cursor=str(number + 1) if number < min(reply["total_pages"], LAST_PAGE) else None,
        total=None if kind == "any" else reply["total_results"],  # a mixed total counts people
    )


def to_title(row: dict[str, Any], kind: Any, overview_length: int = 140) -> Title:
    """TMDB writes what it does not know as "" or 0, or leaves it out."""
    name, date = ("title", "release_date") if kind == "movie" else ("name", "first_air_date")
    return Title(
        id=f"{kind}/{row['id']}",
        kind=kind,
        title=row[name],
        released=row.get(date) or None,
        rating=round(row["vote_average"], 1) if row.get("vote_count") else None,
        votes=row.get("vote_count"),
        overview=shorten(row["overview"], overview_length) if row.get("overview") else None,
    )
