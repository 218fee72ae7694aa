"""The Web API's errors and paging, and finding channels and people by name."""

import re
from typing import Any

import httpx

from pegboard import (
    Context,
    NotConfigured,
    NotFound,
    OutcomeUnknown,
    PermissionDenied,
    RateLimitExceeded,
    ToolError,
    UpstreamError,
    from_unix,
    map_each,
    only_match,
    shorten,
)
from pegboard_slack.markup import mentioned_ids, readable
from pegboard_slack.models import Channel, Message, Person

MAX_SHOWN_TEXT = 4000
MAX_PAGES = 100
REMEDIES: dict[str, tuple[type[ToolError], str]] = {
    **dict.fromkeys(
        ("not_authed", "invalid_auth", "token_revoked", "token_expired", "account_inactive"),
        (NotConfigured, "Run `pegboard login slack`."),
    ),
    **dict.fromkeys(
        ("ratelimited", "rate_limited"), (RateLimitExceeded, "Wait a minute, then try again.")
    ),
    **dict.fromkeys(("message_not_found", "thread_not_found"), (NotFound, "Check the id.")),
    "channel_not_found": (NotFound, "Check the id. A private channel must first /invite the bot."),
    "not_in_channel": (PermissionDenied, "Ask the user to /invite the bot to the channel."),
    "missing_scope": (PermissionDenied, "The user must add that scope and reinstall the app."),
}


def check_response(response: httpx.Response) -> None:
    """Slack reports a failure with HTTP 200."""
    if not response.is_success or (reply := response.json())["ok"]:
        return
    code = reply["error"]
    error, remedy = REMEDIES.get(code, (UpstreamError, "Check the arguments."))
    if code in ("fatal_error", "internal_error") and response.request.method == "POST":
        error, remedy = OutcomeUnknown, "It may have taken effect. Check before trying again."
    notes = [reply.get("needed"), *reply.get("response_metadata", {}).get("messages", ())]
    reason = "; ".join(filter(None, [code, *notes]))
    raise error(f"Slack refused: {reason}. {remedy}", details={"code": code})


def next_cursor(reply: dict[str, Any]) -> str | None:
    return reply.get("response_metadata", {}).get("next_cursor") or None


async def whole_list(ctx: Context, method: str, field: str, **params: Any) -> list[dict[str, Any]]:
    """A page can be short, or even empty, and still not be the last."""
    rows, cursor = [], None
    for _ in range(MAX_PAGES):
        page = params | {"limit": 500, "cursor": cursor}
        reply = (await ctx.http.get(method, params=page, cache=60)).json()
        rows += reply[field]
        if not (cursor := next_cursor(reply)):
            return rows
    raise UpstreamError(f"Slack's list of {field} runs past {MAX_PAGES} pages. Use an id instead.")


async def all_channels(ctx: Context) -> list[Channel]:
    wanted = {"types": "public_channel,private_channel", "exclude_archived": True}
    return [
        Channel(
            id=row["id"],
            name=row["name"],
            purpose=row["purpose"]["value"] or None,
            private=row.get("is_private"),
            members=row.get("num_members"),
            joined=row.get("is_member"),
        )
        for row in await whole_list(ctx, "/conversations.list", "channels", **wanted)
    ]


async def all_people(ctx: Context) -> list[Person]:
    rows = await whole_list(ctx, "/users.list", "members")
    return [read_person(row) for row in rows if not row.get("deleted")]


def read_person(row: dict[str, Any]) -> Person:
    profile = row["profile"]
    return Person(
        id=row["id"],
        username=row["name"],
        name=profile.get("real_name") or None,
        display_name=profile.get("display_name") or None,
        title=profile.get("title") or None,
        timezone=row.get("tz"),
        bot=row["is_bot"],
    )


async def channel_id(ctx: Context, channel: str) -> str:
    # Names are in lower case, so none can be taken for an id.
    if re.fullmatch(r"[CDGUW](?=.*[0-9])[A-Z0-9]{8,}", channel):
        return channel
    return only_match(channel, await all_channels(ctx), lambda c: [c.name], what="channel").id


async def person_id(ctx: Context, name: str) -> str:
    people = await all_people(ctx)
    return only_match(
        name, people, lambda p: (p.username, p.display_name, p.name, p.id), what="person"
    ).id


async def names_in(ctx: Context, rows: list[dict[str, Any]]) -> dict[str, str]:
    """The names of those who wrote or are mentioned. One that cannot be had is left out."""

    async def look_up(user: str) -> Person:
        reply = await ctx.http.get("/users.info", params={"user": user}, cache=3600)
        return read_person(reply.json()["user"])

    ids = {user for row in rows for user in (row.get("user"), *mentioned_ids(text_of(row))) if user}
    return {
        person.id: person.display_name or person.name or person.username
        for person in await map_each(look_up, ids)
        if isinstance(person, Person)
    }


def text_of(row: dict[str, Any]) -> str:
    """Many integrations put some or all of what they say in attachments."""
    cards = (card.get("fallback") or card.get("text") for card in row.get("attachments", ()))
    return "\n".join(filter(None, [row.get("text"), *cards]))


async def read_messages(ctx: Context, rows: list[dict[str, Any]]) -> list[Message]:
    names = await names_in(ctx, rows)
    return [
        Message(
            id=row["ts"],
            time=from_unix(row["ts"]),
            author=names.get(row.get("user", "")) or row.get("username"),
            author_id=row.get("user"),
            text=shorten(readable(text_of(row), names), MAX_SHOWN_TEXT),
            thread=row.get("thread_ts"),
            replies=row.get("reply_count"),
            reactions={item["name"]: item["count"] for item in row.get("reactions", ())},
            files=[file["name"] for file in row.get("files", ()) if "name" in file],
        )
        for row in rows
    ]
