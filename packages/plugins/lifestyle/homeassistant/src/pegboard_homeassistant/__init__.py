"""The devices of a Home Assistant server, through its REST API."""

import re
from typing import Annotated, Any

from pydantic import BaseModel, Field

from pegboard import (
    Bearer,
    Card,
    Context,
    Cursor,
    Env,
    InvalidArguments,
    Limit,
    Page,
    Plugin,
    Table,
    explanation,
    fold,
    json_list,
    local_zone,
    only_match,
    parse_moment,
    time_range,
    without_none,
)
from pegboard_homeassistant.models import Called, Change, Entity, History, Service, State
from pegboard_homeassistant.service import (
    fetch_services,
    fetch_states,
    field_names,
    find_entity,
    find_target,
    read_entity,
)


class Config(BaseModel):
    url: Annotated[str, Env("HASS_SERVER")] = Field(
        description="The server's address, such as http://homeassistant.local:8123."
    )


plugin = Plugin(
    "homeassistant",
    title="Home Assistant",
    category="lifestyle",
    icon="🏠",
    keywords=["smart home", "house", "lights", "thermostat", "sensor"],
    evidence="docs only",
    config=Config,
    base_url="{url}/api",
    auth=Bearer(env="HASS_TOKEN", help="https://www.home-assistant.io/docs/authentication/"),
    private=True,
    instructions="Find an entity with homeassistant_entities before you control it. If a call "
    "lists no change, read the state before saying that it worked.",
)

TARGETS = {"entity_id", "device_id", "area_id", "floor_id", "label_id"}
# These let anyone who holds them watch a camera.
SECRET_ATTRIBUTES = {"access_token", "entity_picture", "entity_picture_local"}

Name = Annotated[str, Field(min_length=1, max_length=255)]


@plugin.tool(
    title="List devices",
    keywords=["which lights are on", "doors", "windows", "switches", "batteries", "room"],
    examples=[{"domain": "light"}],
    view=Table("items", ["name", "state", "unit", "id"]),
)
async def homeassistant_entities(
    ctx: Context[Config],
    search: Name | None = None,
    domain: Name | None = None,
    limit: Limit = 30,
    cursor: Cursor = None,
) -> Page[Entity]:
    """List the devices and sensors in the home, each with its current state.

    Args:
        search: Words that the name, id or device class must hold, such as "kitchen".
        domain: Only one type, such as "light", "sensor", "climate" or "lock".
    """
    words = fold(search or "").split()
    found = [
        entity
        for entity in map(read_entity, await fetch_states(ctx))
        if (not domain or entity.id.startswith(f"{fold(domain)}."))
        and all(word in fold(f"{entity.name} {entity.id} {entity.kind or ''}") for word in words)
    ]
    return Page[Entity].of(found, limit, cursor)


@plugin.tool(
    title="State of a device",
    keywords=[
        "is the door locked",
        "is it on",
        "garage open",
        "indoor temperature",
        "status",
        "did I leave it on",
        "oven",
        "humidity",
    ],
    examples=[{"entity": "Kitchen light"}],
    view=Card("name"),
)
async def homeassistant_state(ctx: Context[Config], entity: Name) -> State:
    """What one device or sensor in the home shows right now, with all its details.

    Args:
        entity: Its name, or its id such as "light.kitchen".
    """
    row, rivals = await find_entity(ctx, entity)
    shown = {name: v for name, v in row["attributes"].items() if name not in SECRET_ATTRIBUTES}
    return State(**dict(read_entity(row)), attributes=shown, other_matches=rivals)


@plugin.tool(
    title="History of a device",
    keywords=["last opened", "overnight", "when did", "log", "how cold did it get"],
    examples=[{"entity": "Bedroom temperature", "start": "24h"}],
    view=Table("items"),
)
async def homeassistant_history(
    ctx: Context[Config],
    entity: Name,
    start: str = "24h",
    end: str | None = None,
    limit: Limit = 50,
    cursor: Cursor = None,
) -> History:
    """How a device or sensor in the home changed over a period.

    Args:
        entity: Its name, or its id such as "sensor.bedroom_temperature".
        start: A date or time in this machine's zone, or a span back from now such as "7d".
        end: Where the period ends. Now by default.
    """
    first, last = time_range(start, end, local_zone())
    row, rivals = await find_entity(ctx, entity)
    reply = await ctx.http.get(
        "/history/period/{start}",
        path={"start": first.isoformat()},
        params={
            "filter_entity_id": row["entity_id"],
            "end_time": last.isoformat(),  # without it the period is one day
            "minimal_response": "",
            "no_attributes": "",
        },
    )
    changes = [
        Change(time=change["last_changed"], state=change["state"])
        for series in json_list(reply)
        for change in reversed(series)
    ]
    numbers = [float(c.state) for c in changes if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", c.state)]
    # The cursor is a time, so that changes which arrive between two pages repeat nothing.
    before = parse_moment(cursor) if cursor else None
    rest = [change for change in changes if not before or change.time < before]
    return History(
        items=rest[:limit],
        next_cursor=rest[limit - 1].time.isoformat() if len(rest) > limit else None,
        total=len(changes),
        entity=read_entity(row),
        other_matches=rivals,
        lowest=min(numbers, default=None),
        highest=max(numbers, default=None),
    )


@plugin.tool(
    title="List actions",
    keywords=["what can it do", "commands", "capabilities", "options"],
    examples=[{"domain": "light"}],
    view=Table("items"),
)
async def homeassistant_services(
    ctx: Context[Config], domain: Name | None = None, limit: Limit = 30, cursor: Cursor = None
) -> Page[Service]:
    """List the actions that the smart home offers, and the settings that each takes.

    Args:
        domain: Only one type's, such as "light", "climate" or "notify".
    """
    found = [
        Service(service=name, fields=field_names(about))
        for name, about in sorted((await fetch_services(ctx)).items())
        if not domain or name.startswith(f"{fold(domain)}.")
    ]
    return Page[Service].of(found, limit, cursor)


@plugin.tool(
    title="Control a device",
    effect="write",
    keywords=[
        "turn on",
        "turn off",
        "dim",
        "heating",
        "lock the door",
        "scene",
        "blinds",
        "vacuum",
        "open or close the garage",
        "fan",
        "air conditioning",
        "unlock",
    ],
    examples=[
        {"service": "light.turn_on", "entity": "Kitchen light", "data": {"brightness_pct": 40}}
    ],
)
async def homeassistant_call(
    ctx: Context[Config],
    service: Name,
    entity: Name | None = None,
    data: Annotated[dict[str, Any], Field(max_length=50)] | None = None,
) -> Called:
    """Control a device in the home: switch a light, set the thermostat, or run a script.

    Args:
        service: The action, such as "light.turn_off" or "climate.set_temperature".
        entity: The exact name or id of what to act on. Some actions, such as notify, take none.
        data: The action's settings, such as {"temperature": 20}.
    """
    data = data or {}
    if targets := TARGETS & data.keys():
        raise InvalidArguments(f"Take {min(targets)} out of data, and name one target in entity.")
    services = await fetch_services(ctx)
    service = only_match(service, services, lambda name: [name], what="service")
    domain, _, action = service.partition(".")
    target = await find_target(ctx, entity, domain) if entity else None
    answers = "response" in services[service]
    response = await ctx.http.post(
        "/services/{domain}/{action}",
        path={"domain": domain, "action": action},
        params={"return_response": "" if answers else None},
        json=data | without_none({"entity_id": target}),
        accept=(400,),
    )
    if not response.is_success:  # often with no reason given
        fields = ", ".join(field_names(services[service])) or "nothing"
        raise InvalidArguments(
            f"Home Assistant refused {service} ({explanation(response)}). Check that it has an "
            f"entity if it needs one. Its data may hold: {fields}."
        )
    reply = response.json()
    changed = reply["changed_states"] if answers else reply
    return Called(
        service=service,
        entity=target,
        changed=[read_entity(row) for row in changed[:20]],
        response=reply["service_response"] if answers else None,
    )
