"""Sending text that is longer than a service allows."""

import bisect
import re
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from pegboard.core.errors import InvalidArguments, ToolError
from pegboard.helpers.paging import break_point

T = TypeVar("T")
MAX_PARTS = 30
_FENCE = re.compile(r"^ {0,3}(`{3,10}|~{3,10})([^`\n]{0,30})$", re.MULTILINE)


def utf16_length(text: str) -> int:
    """Length as Telegram and JavaScript count it."""
    return len(text.encode("utf-16-le")) // 2


def split_message(text: str, limit: int, length: Callable[[str], int] = len) -> list[str]:
    """Ordered parts of at most `limit` as `length` counts, breaking at paragraphs where it can.

    A code block that spans a break is closed, then opened again, so each part is valid alone.
    Without such blocks the parts join to exactly `text`, less any part that is wholly blank.
    """
    import regex

    if not text.strip():
        raise InvalidArguments("The message is empty. Give some text.")
    parts: list[str] = []
    fence, opening = "", ""
    while text:
        if len(parts) == MAX_PARTS:
            raise InvalidArguments(
                f"The text would take over {MAX_PARTS} messages, so none was sent. Shorten it, or "
                "send it as a file."
            )
        size = limit  # enough text to overfill a part, however `length` counts
        while size < min(len(text), limit * 16) and length(text[:size]) <= limit:
            size *= 2
        window = text[:size]
        if window == text and length(opening + text) <= limit:
            end, closing = len(text), ""
        else:
            # Whole graphemes only, so that no emoji or accent is torn.
            ends = [found.end() for found in regex.finditer(r"\X", text[: size + 32])]
            spare = "\n" + "`" * 10 if fence or _FENCE.search(window) else ""
            fitting = bisect.bisect(ends, limit, key=lambda n: length(opening + text[:n] + spare))
            end = break_point(text[: ends[fitting - 1] if fitting else 1])
            closing = "\n" * (text[end - 1] != "\n")
        body, text, reopened = text[:end], text[end:], opening
        for found in _FENCE.finditer(body):
            if not fence:
                fence, opening = found[1], f"{found[0].strip()}\n"
            elif found[1].startswith(fence) and not found[2].strip():
                fence, opening = "", ""
        if body.strip():
            parts.append(reopened + body + (closing + fence if fence and text else ""))
    return parts


async def send_parts(parts: Sequence[str], send: Callable[[str], Awaitable[T]]) -> list[T]:
    """Send each part in order. If one fails, the error says which were sent."""
    sent: list[T] = []
    for part in parts:
        try:
            sent.append(await send(part))
        except ToolError as error:
            if len(parts) > 1:
                done = f"Parts 1 to {len(sent)} were sent; do not repeat them." if sent else ""
                failed = f"Part {len(sent) + 1} of {len(parts)}, which starts {part[:40]!r}, failed"
                error.message = f"{done} {failed}: {error.message}".lstrip()
                error.details |= {"parts_sent": len(sent), "parts": len(parts)}
            raise
    return sent


async def send_thread(
    parts: Sequence[str], send: Callable[[str, list[T]], Awaitable[T]], link: Callable[[T], str]
) -> list[T]:
    """Like `send_parts`, for posts that answer one another. `send` sees those sent so far."""
    sent: list[T] = []

    async def send_next(part: str) -> T:
        sent.append(await send(part, sent))
        return sent[-1]

    try:
        return await send_parts(parts, send_next)
    except ToolError as error:
        if sent:
            error.message += f" To go on with the thread, reply to {link(sent[-1])}"
        raise
