"""Reading DefiLlama's names and numbers."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import TypeVar

from pegboard import NotFound, did_you_mean, fold, percent_change
from pegboard_defillama.service import Point

T = TypeVar("T")
DAY = 86_400

# These stand among a protocol's chains, alone and as in "Solana-staking".
BUCKETS = {
    *("staking", "borrowed", "pool2", "vesting", "offers", "treasury", "OwnTokens"),
    *("doublecounted", "liquidstaking", "dcAndLsOverlap", "excludeParent"),
}
# Its endpoints do not agree on these.
SYNONYMS = [
    {"bsc", "binance", "bnb", "bnb chain"},
    {"optimism", "op mainnet"},
    {"gnosis", "xdai"},
    {"dexs", "dexes", "dex"},
]


def spellings(name: str, known: Iterable[str | None], what: str) -> set[str]:
    """How a reply spells this name. A misspelt filter must not look like an empty answer."""
    wanted = next((group for group in SYNONYMS if fold(name) in group), {fold(name)})
    names = set(filter(None, known))
    if found := {item for item in names if fold(item) in wanted}:
        return found
    raise NotFound(
        f"DefiLlama lists no {what} called {name!r}.{did_you_mean(name, names)} Check the "
        "spelling, or leave it out."
    )


def slug_of(name: str) -> str:
    return fold(name).replace(" ", "-")


def is_chain(key: str) -> bool:
    return key.rpartition("-")[2] not in BUCKETS


def largest_first(rows: Iterable[T], size: Callable[[T], Decimal | float | None]) -> list[T]:
    return sorted(rows, key=lambda row: (size(row) is None, -(size(row) or 0)))


def change_over(series: list[Point], days: int) -> float | None:
    """None unless the series has a point within a day of that long before its end."""
    if not series:
        return None
    then = series[-1].date - days * DAY
    nearest = min(series, key=lambda point: abs(point.date - then))
    return percent_change(nearest.tvl, series[-1].tvl) if abs(nearest.date - then) <= DAY else None
