"""Fitting text into posts, as the server counts and links it."""

import re

from pegboard import split_message

# Narrower than the server's pattern, so that nothing is counted short by mistake.
LINK = re.compile(r"\bhttps?://[\w.-]+\.[a-z]{2,}(?:/[\w.~%/?#&=+@:-]*[\w/])?", re.ASCII)
MENTION = re.compile(r"(?<![\w=/])@(?=\w)", re.ASCII)
WORD_JOINER = "\u2060"


def split_post(text: str, limit: int, link_length: int, *, ping: bool) -> list[str]:
    """The parts of a thread. Without `ping`, each handle looks the same but tells nobody."""

    def as_sent(part: str) -> str:
        return part if ping else MENTION.sub(f"@{WORD_JOINER}", part)

    def length(part: str) -> int:
        return len(LINK.sub("x" * link_length, as_sent(part)))

    return [as_sent(part) for part in split_message(text, limit, length)]
