"""Finding tools by what a person asks for, with SQLite's full-text index."""

import re
import sqlite3
from collections.abc import Sequence
from itertools import pairwise

from pegboard.core.manifest import Manifest, ToolSpec

# A match in the name counts for most; one in the parameters' notes for least.
_WEIGHTS = {
    "name": 2.0,
    "keywords": 1.5,
    "description": 1.0,
    "phrases": 0.7,
    "plugin": 0.7,
    "parameters": 0.25,
}
_STOP_WORDS = frozenset(
    """a about again all also am an and any anything are as at be because been being both but by
    can could d did do does doing for from get give go going got had has have having he hello help
    her here hey hi him his how i if in interested into is it its just kindly know let like ll
    looking m may me might more most much my need no not of on or other our out over please provide
    re really s she should show so some something specific such t tell than thank thanks that the
    their them then there these they this those to too up us use using ve very want was we were
    what when where which while who why will with would you your""".split()  # noqa: SIM905
)
_MOST_QUERY_CHARACTERS = 600


class Index:
    def __init__(self, tools: Sequence[tuple[ToolSpec, Manifest]]) -> None:
        self._names = [spec.name for spec, _ in tools]
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        columns = ", ".join(_WEIGHTS)
        self._db.execute(f"CREATE VIRTUAL TABLE tools USING fts5({columns}, tokenize=porter)")
        self._db.executemany(
            f"INSERT INTO tools (rowid, {columns}) VALUES (?, ?, ?, ?, ?, ?, ?)",
            ((row, *_texts(*tool)) for row, tool in enumerate(tools)),
        )

    def search(self, query: str) -> list[str]:
        """The names of the tools that match any word, best first."""
        words = _words(query[:_MOST_QUERY_CHARACTERS])
        terms = [f'"{word}"' for word in words if word not in _STOP_WORDS]
        terms = terms or [f'name: "{word}"' for word in words]  # a tool may be called "help"
        # Small words say little alone, but "who was" and "how much" tell what is being asked.
        terms += [f'phrases: "{first} {second}"' for first, second in pairwise(words)]
        if not terms:
            return []
        weights = ", ".join(map(str, _WEIGHTS.values()))
        rows = self._db.execute(
            f"SELECT rowid FROM tools WHERE tools MATCH ? ORDER BY bm25(tools, {weights})",
            [" OR ".join(dict.fromkeys(terms))],
        )
        return sorted((self._names[row] for (row,) in rows), key=lambda name: name != query.strip())

    def __del__(self) -> None:
        self._db.close()


def _texts(spec: ToolSpec, manifest: Manifest) -> list[str]:
    fields = spec.input_schema.get("properties", {}).values()
    return [
        " ".join(dict.fromkeys(_words(f"{spec.name} {spec.title}"))),
        " ".join(spec.keywords),
        spec.description,
        " ".join(spec.phrases),
        " ".join([manifest.title, manifest.category, *manifest.keywords]),
        " ".join(
            f"{field.get('description', '')} {field.get('enum', '')}"
            for field in fields
            if isinstance(field, dict)
        ),
    ]


def _words(text: str) -> list[str]:
    """Lower-case words. A name in camel case counts both whole and in its parts."""
    words = []
    for word in re.findall(r"[^\W_]+", text):
        parts = re.split(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", word)
        words += [word, *parts] if len(parts) > 1 else parts
    return [word.lower() for word in words]
