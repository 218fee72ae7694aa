"""The tools that every contender serves. Nothing here is particular to one of them."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, create_model

ARGUMENTS = {"text": "hello"}


def lookup_tool(number: int) -> Callable[..., Awaitable[Any]]:
    """An async tool with four typed parameters and a result type of its own."""
    found: Any = create_model(
        f"Found{number}", text=str, matches=int, weight=float, labels=list[str]
    )

    async def tool(
        text: Annotated[str, Field(description="What to look for.")],
        most: Annotated[int, Field(description="How many to return.")] = 10,
        order: Annotated[Literal["new", "old"], Field(description="Which come first.")] = "new",
        labels: Annotated[list[str] | None, Field(description="Only with these.")] = None,
    ) -> found:
        """Look records up and sum up what matches."""
        return found(text=text, matches=most, weight=0.5, labels=labels or [])

    tool.__name__ = tool.__qualname__ = f"bench_{number}"
    return tool


class Fetched(BaseModel):
    name: str
    value: float
