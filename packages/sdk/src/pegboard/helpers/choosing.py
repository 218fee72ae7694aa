"""Picking the thing that a person meant by a name."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from pegboard.core.errors import InvalidArguments, NotFound
from pegboard.core.text import did_you_mean

T = TypeVar("T")
Names = Callable[[T], Iterable[str | None]]
_MOST_RIVALS = 5


@dataclass(frozen=True)
class Choice(Generic[T]):
    """The best match, and others that the name could have meant."""

    best: T
    rivals: list[T]


def fold(name: str) -> str:
    """A name without its case, accents, extra spaces, or a leading # or @."""
    letters = unicodedata.normalize("NFKD", name.strip().lstrip("#@").casefold())
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).split())


def best_match(
    name: str, candidates: Iterable[T], names: Names[T], *, what: str, ranked: bool = False
) -> Choice[T]:
    """For a read: the closest candidate. Of equally close ones the first wins, so rank them.

    `names` gives everything that a candidate is called. `what` is a noun for the error.
    `ranked` is for a service's own search results: an exact name comes first, and then its order.
    """
    wanted, options = fold(name), list(candidates)
    folded = [[fold(item) for item in names(option) if item] for option in options]
    if ranked and options:
        order = sorted(range(len(options)), key=lambda place: wanted not in folded[place])
        return Choice(options[order[0]], [options[place] for place in order[1 : 1 + _MOST_RIVALS]])
    for alike in (str.__eq__, str.startswith, str.__contains__) if wanted else ():
        found = [
            option
            for option, known in zip(options, folded, strict=True)
            if any(alike(item, wanted) for item in known)
        ]
        if found:
            return Choice(found[0], found[1 : 1 + _MOST_RIVALS])
    raise _not_found(name, options, names, what)


def only_match(name: str, candidates: Iterable[T], names: Names[T], *, what: str) -> T:
    """For a write: the one candidate that has exactly this name. It never guesses."""
    wanted, options = fold(name), list(candidates)
    found = [option for option in options if any(n and fold(n) == wanted for n in names(option))]
    if not found:
        raise _not_found(name, options, names, what)
    if len(found) > 1:
        labels = (" / ".join(filter(None, names(option))) for option in found[:_MOST_RIVALS])
        raise InvalidArguments(
            f"{name!r} could be more than one {what}: {'; '.join(labels)}. Give its id."
        )
    return found[0]


def _not_found(name: str, options: list[T], names: Names[T], what: str) -> NotFound:
    known = [item for option in options for item in names(option) if item]
    firsts = [next(filter(None, names(option)), "") for option in options[:20]]
    listed = f" Known: {', '.join(firsts)}." if 0 < len(options) <= 20 else " Check the spelling."
    return NotFound(f"No {what} is called {name!r}.{did_you_mean(name, known) or listed}")
