"""Fitting text into posts, by the rules of X's twitter-text library. Doubts count as longer."""

import unicodedata

import regex

from pegboard import split_message

MAX_WEIGHT = 280
LINK_WEIGHT = 23
WORD_JOINER = "\u2060"

LINK = r"\bhttps?://[\w.-]+\.[a-z]{2,}(?:/[\w.~%/?#&=+@-]*[\w/])?"
LINKS = regex.compile(LINK, regex.ASCII)
# X links a bare domain too, but only if it knows the ending. The bound on its labels keeps a long
# run of dotted words from being scanned again from each of them.
DOMAINS = regex.compile(r"\b(?:[a-z0-9-]+\.){1,5}[a-z]{2,}\b", regex.ASCII | regex.IGNORECASE)
# Links are passed over, since an address may hold "/@name". "RT@name" is a mention.
MENTIONS = regex.compile(rf"{LINK}(*SKIP)(*FAIL)|(?<=^|\W|\b(?i:rt))[@＠](?=\w)", regex.ASCII)
LIGHT = regex.compile(r"[\u0000-\u10ff\u2000-\u200d\u2010-\u201f\u2032-\u2037]")
EMOJI = regex.compile(r"(?=\p{Emoji_Presentation}|\p{Emoji}\ufe0f)\X")


def split_post(text: str, *, ping: bool) -> list[str]:
    """The parts of a thread. Without `ping`, each handle looks the same but tells nobody."""

    def as_sent(part: str) -> str:
        return part if ping else MENTIONS.sub(rf"\g<0>{WORD_JOINER}", part)

    parts = split_message(text, MAX_WEIGHT, lambda part: weight(as_sent(part)))
    return [as_sent(part) for part in parts]


def weight(text: str) -> int:
    """A link weighs 23, an emoji or East Asian character 2, and most other letters 1."""
    text = LINKS.sub(" " * LINK_WEIGHT, unicodedata.normalize("NFC", text))
    text = DOMAINS.sub(lambda domain: domain[0].ljust(LINK_WEIGHT), text)
    text = EMOJI.sub("  ", text)
    return 2 * len(text) - len(LIGHT.findall(text))
