"""Finding entities and services on the server."""

from typing import Any

from pydantic import TypeAdapter

from pegboard import Context, UpstreamError, best_match, json_list, only_match
from pegboard_homeassistant.models import Entity

# Not json_list, whose decimals would turn an attribute such as 19.5 into text.
STATES = TypeAdapter(list[dict[str, Any]])


async def fetch_states(ctx: Context) -> list[Any]:
    rows = STATES.validate_python((await ctx.http.get("/states")).json())
    return sorted(rows, key=lambda row: row["entity_id"])


async def fetch_services(ctx: Context) -> dict[str, Any]:
    return {
        f"{group['domain']}.{name}": about
        for group in json_list(await ctx.http.get("/services"))
        for name, about in group["services"].items()
    }


async def find_entity(ctx: Context, name: str) -> tuple[Any, list[str]]:
    choice = best_match(name, await fetch_states(ctx), names_of, what="entity")
    return choice.best, [rival["entity_id"] for rival in choice.rivals]


async def find_target(ctx: Context, name: str, domain: str) -> str:
    """Home Assistant reports success for a target that is missing, offline or of the wrong type."""
    rows = await fetch_states(ctx)
    # A domain with no entities of its own, such as homeassistant, acts on those of others.
    own = [row for row in rows if row["entity_id"].startswith(f"{domain}.")]
    entity = read_entity(only_match(name, own or rows, names_of, what=domain if own else "entity"))
    if not entity.available:
        raise UpstreamError(f"{entity.id} is unavailable, so nothing was sent. Check the device.")
    return entity.id


def names_of(row: Any) -> tuple[str, str | None]:
    return row["entity_id"], row["attributes"].get("friendly_name")


def read_entity(row: Any) -> Entity:
    attributes, state = row["attributes"], row["state"]
    return Entity(
        id=row["entity_id"],
        name=attributes.get("friendly_name") or row["entity_id"],
        state=None if state in ("unknown", "unavailable") else state,
        unit=attributes.get("unit_of_measurement"),
        kind=attributes.get("device_class"),
        available=state != "unavailable",
        changed=row["last_changed"],
    )


def field_names(about: Any) -> list[str]:
    """A service's fields, some of which are grouped into sections."""
    fields = about.get("fields", {})
    return [inner for name, field in fields.items() for inner in field.get("fields", [name])]
