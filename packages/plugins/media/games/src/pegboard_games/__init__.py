"""Games from Steam, and live streams from Twitch."""

import re
from typing import Annotated, Any

from pydantic import BaseModel, Field

from pegboard import (
    Card,
    Choice,
    Context,
    Cursor,
    Limit,
    NotConfigured,
    NotFound,
    OAuth,
    Plugin,
    Table,
    best_match,
    fold,
    from_base_units,
    html_to_text,
    utc_now,
)
from pegboard_games.models import Game, GameDetails, Games, Players, Price, Stream, Streams

PLAYER_COUNT = "https://api.steampowered.com/ISteamUserStats/GetNumberOfCurrentPlayers/v1/"
TWITCH = "https://api.twitch.tv/helix"

Country = Annotated[str, Field(pattern=r"^[A-Za-z]{2}$")]
Name = Annotated[str, Field(pattern=r"\S", max_length=200)]


class Config(BaseModel):
    country: Country = Field("US", description="Whose Steam store to take prices from, such as GB.")


plugin = Plugin(
    "games",
    title="Games",
    category="media",
    icon="🎮",
    keywords=["steam", "twitch", "video game", "gaming", "pc"],
    evidence="docs only",
    config=Config,
    base_url="https://store.steampowered.com/api",
    network=["api.steampowered.com"],
    auth=OAuth(
        setting="twitch",
        url=TWITCH,
        token_url="https://id.twitch.tv/oauth2/token",
        secret_in_body=True,
        client_id_header="Client-Id",
        optional=True,
        env="TWITCH",
        help="https://dev.twitch.tv/console/apps",
    ),
    instructions="Prices and player counts cover Steam only, not consoles or other stores. A game "
    "with no price may be unreleased rather than free: games_game tells which.",
)


@plugin.tool(
    title="Search Steam",
    keywords=["buy", "on sale", "discount", "how much", "store", "dlc"],
    examples=[{"query": "portal"}],
    cache=900,
    view=Table("games", ["name", "price", "metascore", "platforms"]),
)
async def games_search(ctx: Context[Config], query: Name, country: Country | None = None) -> Games:
    """Find video games on Steam by name, with their prices.

    Args:
        query: Words from the game's name.
        country: Whose store to use, such as "GB". The user's by default.
    """
    country = (country or ctx.config.country).upper()
    params = {"term": query, "cc": country, "l": "english"}
    rows = (await ctx.http.get("/storesearch/", params=params, cache=900)).json()["items"]
    games = [
        to_game(row["id"], row, row.get("price"), row.get("metascore"))
        for row in rows
        if row["type"] == "app"  # packages are numbered separately
    ]
    return Games(country=country, games=games)


@plugin.tool(
    title="About a game",
    keywords=["release date", "developer", "multiplayer", "co-op", "mac", "linux", "metacritic"],
    examples=[{"game": "Portal 2"}],
    cache=900,
    view=Card("name", ["price", "released", "genres", "metascore", "description"]),
)
async def games_game(
    ctx: Context[Config], game: Name, country: Country | None = None
) -> GameDetails:
    """What a game on Steam is about, what it costs and what it runs on.

    Args:
        game: A name, or a Steam link or app id. A bare number is an id.
        country: Whose store to use, such as "GB". The user's by default.
    """
    country = (country or ctx.config.country).upper()
    key, matches = await find_game(ctx, game, country)
    params = {"appids": key, "cc": country, "l": "english"}
    [entry] = (await ctx.http.get("/appdetails", params=params)).json().values()
    if not entry["success"]:
        raise NotFound(f"Steam's {country} store has no app {key}. Check the id or the country.")
    row = entry["data"]
    score = row.get("metacritic", {}).get("score")
    return GameDetails(
        **dict(to_game(row["steam_appid"], row, row.get("price_overview"), score)),
        country=country,
        free=row["is_free"],
        description=html_to_text(row["short_description"]),
        developers=row.get("developers", []),
        genres=[genre["description"] for genre in row.get("genres", [])],
        features=[feature["description"] for feature in row.get("categories", [])],
        released=row["release_date"]["date"] or None,
        other_matches=matches[1:],
    )


@plugin.tool(
    title="Players online",
    keywords=["player count", "concurrent", "still active", "dead game", "popular"],
    examples=[{"game": "Portal 2"}],
    cache=60,
    view=Card("players", ["name", "as_of"]),
)
async def games_players(ctx: Context[Config], game: Name) -> Players:
    """How many people are playing a game on Steam right now.

    Args:
        game: A name, or a Steam link or app id. A bare number is an id.
    """
    key, matches = await find_game(ctx, game, ctx.config.country)
    reply = await ctx.http.get(PLAYER_COUNT, params={"appid": key}, accept=(404,))
    if reply.status_code == 404:
        raise NotFound(f"Steam counts no players for app {key}. Check that it is a released game.")
    return Players(
        id=key,
        name=matches[0].name if matches else None,
        players=reply.json()["response"]["player_count"],
        as_of=utc_now(),
        other_matches=matches[1:],
    )


@plugin.tool(
    title="Live on Twitch",
    keywords=["streamer", "is online", "broadcast", "watch gameplay", "viewers", "esports"],
    examples=[{"game": "Portal 2", "limit": 3}],
    cache=60,
    view=Table("items", ["channel", "title", "game", "viewers"]),
)
async def games_streams(
    ctx: Context[Config],
    game: Name | None = None,
    channel: Name | None = None,
    language: Annotated[str, Field(pattern=r"^[a-z]{2}$")] | None = None,
    limit: Limit = 10,
    cursor: Cursor = None,
) -> Streams:
    """Who is streaming live on Twitch, most watched first.

    Args:
        game: Only streams of this game or category.
        channel: Only this channel, by login name or link. Nothing is listed if it is offline or
            does not exist.
        language: Only streams in this language, such as "en".
    """
    if not ctx.has_key("twitch"):
        raise NotConfigured(
            "Streams need a Twitch app. Run `pegboard login games`, or set twitch_client_id and "
            "twitch_client_secret."
        )
    category = await find_category(ctx, game) if game else None
    params = {
        "game_id": category.best["id"] if category else None,
        "user_login": channel and re.sub(r".*twitch\.tv/|[/?].*", "", fold(channel)),
        "language": language,
        "first": limit,
        "after": cursor,
    }
    reply = (await ctx.http.get(f"{TWITCH}/streams", params=params)).json()
    return Streams(
        items=[to_stream(row) for row in reply["data"]],
        next_cursor=reply.get("pagination", {}).get("cursor"),
        game=category.best["name"] if category else None,
        other_matches=[row["name"] for row in category.rivals] if category else [],
    )


async def find_game(ctx: Context[Config], name: str, country: str) -> tuple[str, list[Game]]:
    """A game's app id and, if it had to be searched for, the best matches."""
    if given := re.search(r"^([0-9]+)$|/app/([0-9]+)", name.strip()):
        return given[1] or given[2], []
    games = (await games_search(ctx, name, country)).games
    choice = best_match(name, games, lambda game: [game.name], what="game on Steam", ranked=True)
    return choice.best.id, [choice.best, *choice.rivals[:3]]


async def find_category(ctx: Context[Config], name: str) -> Choice[dict[str, str]]:
    params = {"query": name, "first": 100}
    reply = await ctx.http.get(f"{TWITCH}/search/categories", params=params, cache=86400)
    rows = reply.json()["data"]
    return best_match(name, rows, lambda row: [row["name"]], what="Twitch category", ranked=True)


def to_game(key: int, row: dict[str, Any], price: dict[str, Any] | None, score: Any) -> Game:
    return Game(
        id=str(key),
        name=row["name"],
        price=to_price(price) if price else None,
        platforms=[name for name, runs in row["platforms"].items() if runs],
        metascore=score or None,
        url=f"https://store.steampowered.com/app/{key}",
    )


def to_price(row: dict[str, Any]) -> Price:
    """Steam counts in hundredths in every currency, even the yen."""
    return Price(
        amount=from_base_units(row["final"], 2),
        regular=from_base_units(row["initial"], 2),
        currency=row["currency"],
    )


def to_stream(row: dict[str, Any]) -> Stream:
    return Stream(
        channel=row["user_name"],
        title=row["title"],
        game=row["game_name"] or None,
        viewers=row["viewer_count"],
        language=row["language"],
        started=row["started_at"],
        url=f"https://www.twitch.tv/{row['user_login']}",
    )
