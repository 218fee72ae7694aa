"""Sending GraphQL to Shopify, whose failures arrive with HTTP 200."""

from typing import Any

from pegboard import (
    Context,
    InvalidArguments,
    OutcomeUnknown,
    PermissionDenied,
    RateLimitExceeded,
    ToolError,
    UpstreamError,
    only_match,
)
from pegboard_shopify import queries


async def read(ctx: Context, query: str, **variables: Any) -> Any:
    return await send(ctx, query, variables, read_only=True)


async def change(ctx: Context, mutation: str, **variables: Any) -> Any:
    """Run a mutation whose payload is called `result`, and return that."""
    result = (await send(ctx, mutation, variables, read_only=False))["result"]
    if not (errors := result["userErrors"]):
        return result
    if errors[0].get("code") == "CHANGE_FROM_QUANTITY_STALE":
        raise InvalidArguments(
            "The stock has changed since it was read, so it was left as it is. Read it again "
            "with shopify_inventory, and work out the new quantity from that."
        )
    raise InvalidArguments(f"Shopify refused the change: {messages(errors)}. Correct it.")


async def send(ctx: Context, query: str, variables: dict[str, Any], *, read_only: bool) -> Any:
    body = {"query": query, "variables": variables}
    reply = (await ctx.http.post("/graphql.json", json=body, read_only=read_only)).json()
    if reply.get("errors"):
        raise failure(reply, read_only)
    return reply["data"]


def failure(reply: dict[str, Any], read_only: bool) -> ToolError:
    codes = {error.get("extensions", {}).get("code") for error in reply["errors"]}
    said = f"Shopify answered: {messages(reply['errors'])}."
    if "THROTTLED" in codes:
        wait = refill_seconds(reply)
        return RateLimitExceeded(f"{said} Try again in a few seconds.", retry_after=wait)
    # A payload beside the errors means that the mutation ran.
    if not read_only and (
        "INTERNAL_SERVER_ERROR" in codes or (reply.get("data") or {}).get("result")
    ):
        return OutcomeUnknown(f"{said} The change may have been made. Check before trying again.")
    if "ACCESS_DENIED" in codes:
        return PermissionDenied(f"{said} Ask the user to give the app that access.")
    return UpstreamError(f"{said} Check the arguments, or try again later.")


def refill_seconds(reply: dict[str, Any]) -> float | None:
    """How long until the shop's budget of cost points covers the query."""
    if not (cost := reply.get("extensions", {}).get("cost")):
        return None
    budget = cost["throttleStatus"]
    return float(
        (cost["requestedQueryCost"] - budget["currentlyAvailable"]) / budget["restoreRate"]
    )


def messages(errors: list[dict[str, Any]]) -> str:
    return "; ".join(error["message"].rstrip(".") for error in errors[:3])


def quoted(text: str) -> str:
    """A value in Shopify's search syntax that cannot become a field or an operator."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def search(words: str | None, **filters: str | None) -> str:
    """Every word, and every filter that is set. Filters must be safe already."""
    terms = [quoted(word) for word in (words or "").split()]
    return " ".join(terms + [f"{name}:{value}" for name, value in filters.items() if value])


def id_number(text: str, kind: str) -> str | None:
    prefix, _, number = text.strip().rpartition("/")
    return number if prefix == f"gid://shopify/{kind}" and number.isdecimal() else None


async def find_variant(ctx: Context, name: str) -> dict[str, Any]:
    number = id_number(name, "ProductVariant")
    text = f"id:{number}" if number else f"sku:{quoted(name.strip())}"
    found = (await read(ctx, queries.FIND_VARIANT, search=text))["productVariants"]
    return only_node(name, found, "sku", "product variant")


async def find_order_id(ctx: Context, name: str) -> str:
    if id_number(name, "Order"):
        return name.strip()
    text = f"name:{quoted(name.strip().removeprefix('#'))}"
    found = (await read(ctx, queries.FIND_ORDER, search=text))["orders"]
    return str(only_node(name, found, "name", "order")["id"])


def only_node(name: str, found: dict[str, Any], field: str, what: str) -> dict[str, Any]:
    """Shopify's search also returns near matches, and two variants may share a SKU."""
    if found["pageInfo"]["hasNextPage"]:
        raise InvalidArguments(f"{name!r} matches too many to be sure of the {what}. Give its id.")
    nodes: list[dict[str, Any]] = found["nodes"]
    return only_match(name, nodes, lambda node: (node[field], node["id"]), what=what)
