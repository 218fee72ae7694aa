"""Describing rooms, and finding them by name."""

import httpx
from pydantic import BaseModel, Field

from pegboard import Context, map_all, shorten


class RoomName(BaseModel):
    id: str
    name: str | None = Field(description="Its own name, or else the other people in it.")


class Room(RoomName):
    alias: str | None
    topic: str | None
    encrypted: bool = Field(description="If so, it can be neither read nor posted in from here.")


async def joined_ids(ctx: Context) -> list[str]:
    return sorted((await ctx.http.get("/joined_rooms")).json()["joined_rooms"])


async def joined_names(ctx: Context) -> list[RoomName]:
    async def named(room: str) -> RoomName:
        return RoomName(id=room, name=await name_of(ctx, room))

    return await map_all(named, await joined_ids(ctx))


async def describe(ctx: Context, room: str) -> Room:
    topic = await state_text(ctx, room, "m.room.topic", "topic")
    return Room(
        id=room,
        name=await name_of(ctx, room),
        alias=await state_text(ctx, room, "m.room.canonical_alias", "alias"),
        topic=shorten(topic, 300) if topic else None,
        encrypted=await is_encrypted(ctx, room),
    )


async def is_encrypted(ctx: Context, room: str) -> bool:
    """Encryption cannot be turned off, so the event counts whatever it holds."""
    return (await state(ctx, room, "m.room.encryption")).is_success


async def name_of(ctx: Context, room: str) -> str | None:
    if name := await state_text(ctx, room, "m.room.name", "name"):
        return name
    me = (await ctx.http.get("/account/whoami", cache=3600)).json()["user_id"]
    reply = await ctx.http.get("/rooms/{room}/joined_members", path={"room": room})
    # By id, because anyone can take any display name.
    others = sorted(user for user in reply.json()["joined"] if user != me)
    return shorten(", ".join(others), 200) or None


async def state_text(ctx: Context, room: str, kind: str, field: str) -> str | None:
    """Servers pass on whatever a room's moderators put there, which need not be text."""
    reply = await state(ctx, room, kind)
    value = reply.json().get(field) if reply.is_success else None
    return value if isinstance(value, str) else None


async def state(ctx: Context, room: str, kind: str) -> httpx.Response:
    """The content of a state event, or a 404 if the room has none."""
    path = {"room": room, "kind": kind}
    return await ctx.http.get("/rooms/{room}/state/{kind}", path=path, accept=(404,))


async def id_from_address(ctx: Context, room: str) -> str | None:
    """The room that an id or a full alias stands for; None for a mere name."""
    if room.startswith("!"):
        return room
    if room.startswith("#") and ":" in room:
        reply = await ctx.http.get("/directory/room/{alias}", path={"alias": room})
        return str(reply.json()["room_id"])
    return None
