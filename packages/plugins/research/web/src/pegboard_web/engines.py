"""The search services, each giving the same kind of result."""

from typing import Literal

from pydantic import BaseModel

from pegboard import Context, NotConfigured, UpstreamError, html_to_text, shorten, without_none

BRAVE = "https://api.search.brave.com/res/v1"
TAVILY = "https://api.tavily.com"
SNIPPET_LENGTH = 400

Period = Literal["day", "week", "month", "year"]
BRAVE_FRESHNESS = {"day": "pd", "week": "pw", "month": "pm", "year": "py"}


class Hit(BaseModel):
    title: str
    url: str
    snippet: str | None


def hit(title: str, url: str, snippet: str | None) -> Hit:
    return Hit(title=title, url=url, snippet=shorten(snippet, SNIPPET_LENGTH) if snippet else None)


async def brave(ctx: Context, query: str, limit: int, period: Period | None) -> list[Hit]:
    params = {"q": query, "count": limit, "freshness": period and BRAVE_FRESHNESS[period]}
    headers = {"Accept": "application/json"}
    found = (await ctx.http.get(f"{BRAVE}/web/search", params=params, headers=headers)).json()
    if "query" in found and "web" not in found:  # nothing matched
        return []
    return [
        hit(html_to_text(row["title"]), row["url"], html_to_text(row.get("description")))
        for row in found["web"]["results"]
    ]


async def tavily(ctx: Context, query: str, limit: int, period: Period | None) -> list[Hit]:
    body = without_none({"query": query, "max_results": limit, "time_range": period})
    found = (await ctx.http.post(f"{TAVILY}/search", json=body, read_only=True)).json()
    return [hit(row["title"], row["url"], row["content"]) for row in found["results"]]


async def searxng(ctx: Context, instance: str, query: str, period: Period | None) -> list[Hit]:
    params = {"q": query, "format": "json", "time_range": period}
    reply = await ctx.http.get(f"{instance.rstrip('/')}/search", params=params, accept=(403,))
    if reply.status_code == 403:
        raise NotConfigured(
            f"{reply.url.host} does not give JSON. Add json to search.formats in its "
            "settings.yml, or set searxng_url to another instance."
        )
    found = reply.json()
    if not found["results"] and (failed := found["unresponsive_engines"]):
        reasons = ", ".join(f"{engine}: {reason}" for engine, reason in failed)
        raise UpstreamError(f"SearXNG's engines failed ({reasons}). Try again later.")
    return [hit(row["title"], row["url"], row.get("content")) for row in found["results"]]
