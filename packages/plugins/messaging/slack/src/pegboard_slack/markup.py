"""Slack's message text, in which <angle brackets> hold mentions and links."""

import html
import re
from collections.abc import Mapping

_PERSON = r"@([UW][A-Z0-9]+)"
_ESCAPED_MENTION = re.compile(rf"&lt;({_PERSON}|!subteam\^\w+|!here|!channel|!everyone)&gt;")


def escape(text: str, *, ping: bool = False) -> str:
    """Text that Slack shows as written. With `ping`, its mentions stay live."""
    escaped = html.escape(text, quote=False)
    return _ESCAPED_MENTION.sub(r"<\1>", escaped) if ping else escaped


def mentioned_ids(text: str) -> list[str]:
    return re.findall(f"<{_PERSON}", text)


def readable(text: str, names: Mapping[str, str]) -> str:
    """Text as a person sees it in Slack. `names` gives people's names by id."""

    def show(found: re.Match[str]) -> str:
        target, _, label = found[1].partition("|")
        match target[0]:
            case "@":
                return f"@{names.get(target[1:]) or label or target[1:]}"
            case "#":
                return f"#{label or target[1:]}"
            case "!":
                return label or f"@{target[1:]}"
        if not label or target.endswith(label):
            return label or target
        return f"{label} ({target})"

    return html.unescape(re.sub(r"<([^<>|][^<>]*)>", show, text))
