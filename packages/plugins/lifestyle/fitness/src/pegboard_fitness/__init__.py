"""Exercises from wger, and the user's own training from Strava."""

import datetime as dt
from typing import Annotated, Any

import httpx
from pydantic import BaseModel, Field

from pegboard import (
    Context,
    Cursor,
    Limit,
    NotConfigured,
    OAuth,
    Page,
    Plugin,
    Table,
    best_match,
    cursor_number,
    html_to_text,
    json_list,
    local_zone,
    shorten,
    time_range,
)
from pegboard_fitness.models import Activity, Exercise, Stats, Total


class Config(BaseModel):
    strava_url: str = Field("https://www.strava.com/api/v3", description="Strava's API.")


plugin = Plugin(
    "fitness",
    title="Fitness",
    category="lifestyle",
    icon="🏃",
    keywords=["workout", "training", "sport", "strava", "wger"],
    evidence="docs only",
    config=Config,
    base_url="https://wger.de/api/v2",
    network=["{strava_url}"],
    auth=OAuth(
        authorize_url="https://www.strava.com/oauth/authorize",
        token_url="https://www.strava.com/oauth/token",
        scopes=["activity:read_all"],
        secret_in_body=True,
        setting="strava",
        url="{strava_url}",
        env="STRAVA",
        help="https://www.strava.com/settings/api",
        optional=True,
    ),
    private=True,
    instructions="Exercises are written by volunteers and are not medical advice. Strava's totals "
    "leave out private activities, so for an exact figure add up fitness_activities.",
)

ENGLISH = 2  # wger's id for the language
LOOK_AHEAD = 5  # activities fetched beyond a page, to see how it ends
SPORTS = ("run", "ride", "swim")
PERIODS = {"recent": "last 4 weeks", "ytd": "this year", "all": "all time"}

Words = Annotated[str, Field(max_length=100)]


@plugin.tool(
    title="Find exercises",
    keywords=[
        "gym",
        "strength",
        "lifting",
        "routine",
        "bodyweight",
        "leg day",
        "technique",
        "stretch",
        "abs",
        "hamstrings",
        "core",
    ],
    examples=[{"muscle": "biceps", "equipment": "dumbbell"}],
    cache=3600,
    view=Table("items", ["name", "category", "muscles", "equipment"]),
)
async def fitness_exercises(
    ctx: Context[Config],
    query: Words | None = None,
    category: Words | None = None,
    muscle: Words | None = None,
    equipment: Words | None = None,
    limit: Limit = 5,
    cursor: Cursor = None,
) -> Page[Exercise]:
    """Find exercises by name, muscle or equipment, with how to do each.

    Args:
        query: Part of a name, such as "squat".
        category: Abs, arms, back, calves, cardio, chest, legs or shoulders.
        muscle: The main muscle worked, such as "biceps" or "glutes".
        equipment: Such as "dumbbell", "kettlebell" or "bodyweight".
    """
    offset = cursor_number(cursor)
    params = {
        "name__search": query,
        "language__code": "en",
        "category": await find_id(ctx, "/exercisecategory/", category, "category"),
        "muscles": await find_id(ctx, "/muscle/", muscle, "muscle"),
        "equipment": await find_id(ctx, "/equipment/", equipment, "equipment"),
        "limit": limit,
        "offset": offset,
    }
    reply = (await ctx.http.get("/exerciseinfo/", params=params)).json()
    return Page(
        items=[read_exercise(row) for row in reply["results"]],
        next_cursor=str(offset + limit) if reply["next"] else None,
        total=reply["count"],
    )


@plugin.tool(
    title="My activities",
    keywords=["my last run", "how far did i", "jog", "cycling", "hike", "training log"],
    examples=[{"limit": 2}],
    view=Table("items", ["start", "name", "sport", "distance_km", "moving_minutes"]),
)
async def fitness_activities(
    ctx: Context[Config],
    start: str | None = None,
    end: str | None = None,
    limit: Limit = 10,
    cursor: Cursor = None,
) -> Page[Activity]:
    """The user's runs, rides and other workouts on Strava, newest first, with distance and pace.

    Args:
        start: The first day, or a span back from now such as "7d". No limit by default.
        end: The last day. Today by default.
    """
    first, last = time_range(start or "2000-01-01", end, local_zone())
    # The cursor is a time, so that an upload between two pages repeats nothing.
    before = cursor_number(cursor, first=int(last.timestamp()))
    # The start is applied here, because `after` can reverse Strava's order.
    reply = await strava(ctx, "/athlete/activities", before=before, per_page=limit + LOOK_AHEAD)
    wanted = [item for item in map(read_activity, json_list(reply)) if item.start >= first]
    if len(wanted) <= limit:
        return Page(items=wanted)
    # Two devices can record the same start, and a time cannot point between them.
    oldest = wanted[limit - 1].start
    items = [item for item in wanted if item.start >= oldest]
    return Page(items=items, next_cursor=str(int(oldest.timestamp())))


@plugin.tool(
    title="My training totals",
    keywords=["mileage", "year to date", "kilometres so far", "progress", "lifetime"],
    examples=[{}],
    view=Table("totals"),
)
async def fitness_stats(ctx: Context[Config]) -> Stats:
    """The user's running, cycling and swimming totals on Strava: four weeks, this year and ever."""
    athlete = (await strava(ctx, "/athlete")).json()
    stats = (await strava(ctx, f"/athletes/{int(athlete['id'])}/stats")).json()
    return Stats(
        totals=[
            read_total(sport, period, stats[f"{prefix}_{sport}_totals"])
            for sport in SPORTS
            for prefix, period in PERIODS.items()
        ]
    )


async def find_id(ctx: Context[Config], url: str, name: str | None, what: str) -> int | None:
    if not name:
        return None
    rows = (await ctx.http.get(url, params={"limit": 100}, cache=86400)).json()["results"]
    choice = best_match(name, rows, lambda row: (row.get("name_en"), row["name"]), what=what)
    return int(choice.best["id"])


async def strava(ctx: Context[Config], url: str, **params: Any) -> httpx.Response:
    if not ctx.has_key("strava"):
        raise NotConfigured(
            "This needs a Strava account. Set strava_client_id and strava_client_secret, then run "
            "`pegboard login fitness`."
        )
    return await ctx.http.get(ctx.config.strava_url.rstrip("/") + url, params=params)


def read_exercise(row: Any) -> Exercise:
    text = {text["language"]: text for text in row["translations"]}[ENGLISH]
    return Exercise(
        id=str(row["id"]),
        name=text["name"],
        category=row["category"]["name"],
        muscles=muscle_names(row["muscles"]),
        secondary_muscles=muscle_names(row["muscles_secondary"]),
        equipment=[item["name"] for item in row["equipment"]],
        instructions=shorten(html_to_text(text["description"]), 1000) or None,
        licence=row["license"]["short_name"],
        author=text["license_author"] or None,
    )


def muscle_names(muscles: list[Any]) -> list[str]:
    """The everyday name where there is one, and otherwise the Latin."""
    return [muscle["name_en"] or muscle["name"] for muscle in muscles]


def read_activity(row: Any) -> Activity:
    # start_date_local ends in Z although it is not UTC, so the offset is applied instead.
    zone = dt.timezone(dt.timedelta(seconds=int(row["utc_offset"])))
    km, seconds = float(row["distance"]) / 1000, row["moving_time"]
    pace = round(seconds / km) if km else 0  # a gym session has a distance of 0
    return Activity(
        id=str(row["id"]),
        name=row["name"],
        sport=row["sport_type"],
        start=dt.datetime.fromisoformat(row["start_date"]).astimezone(zone),
        distance_km=round(km, 2) if km else None,
        moving_minutes=round(seconds / 60, 1),
        climb_m=row["total_elevation_gain"],
        speed_kmh=round(km / seconds * 3600, 1) if pace else None,
        pace_per_km=f"{pace // 60}:{pace % 60:02}" if pace else None,
        average_heart_rate=row.get("average_heartrate"),
    )


def read_total(sport: str, period: str, row: Any) -> Total:
    return Total(
        sport=sport,
        period=period,
        activities=row["count"],
        distance_km=round(row["distance"] / 1000, 1),
        moving_hours=round(row["moving_time"] / 3600, 1),
        climb_m=round(row["elevation_gain"]),
    )
