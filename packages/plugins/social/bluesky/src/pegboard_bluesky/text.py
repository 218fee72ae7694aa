"""Rich text. Bluesky links nothing by itself: a facet marks each link, hashtag and mention."""

import math
from typing import Any

import regex

from pegboard import Context, NotFound
from pegboard_bluesky.service import Config, fetch_profile

MAX_LENGTH = 300
FACET = "app.bsky.richtext.facet"
MARKABLE = regex.compile(
    r"""
    \bhttps?://(?:[^\s<>()"]|\([^\s<>()]*\))+(?<![.,;:!?'])  # brackets only in pairs
    | (?<![^\s(])@[a-zA-Z0-9-]+(?:\.[a-zA-Z0-9-]+)+
    | (?<!\S)\#(?!\d+\b)\w{1,64}\b
    """,
    regex.VERBOSE,
)


def post_length(text: str) -> int:
    """A post holds 300 graphemes, and ten times as many bytes."""
    return max(len(regex.findall(r"\X", text)), math.ceil(len(text.encode()) / 10))


async def find_features(ctx: Context[Config], text: str, *, ping: bool) -> dict[str, Any]:
    """What each link, hashtag and, with `ping`, handle in the text points to."""
    features = {}
    for word in dict.fromkeys(MARKABLE.findall(text)):
        if word.startswith("http"):
            features[word] = {"$type": f"{FACET}#link", "uri": word}
        elif word.startswith("#"):
            features[word] = {"$type": f"{FACET}#tag", "tag": word[1:]}
        elif ping:
            try:
                profile = await fetch_profile(ctx, word[1:])
            except NotFound:
                raise NotFound(
                    f"Nobody is called {word}, so nothing was posted. Check it."
                ) from None
            features[word] = {"$type": f"{FACET}#mention", "did": profile["did"]}
    return features


def facets(text: str, features: dict[str, Any]) -> list[Any]:
    """Where those features stand in one post, counted in UTF-8 bytes."""
    return [
        {
            "index": {
                "byteStart": len(text[: found.start()].encode()),
                "byteEnd": len(text[: found.end()].encode()),
            },
            "features": [features[found[0]]],
        }
        for found in MARKABLE.finditer(text)
        if found[0] in features
    ]
