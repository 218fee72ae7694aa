"""The only three ways in which a spec's text gets into code: as a name, a literal or prose."""

import keyword
import re
import textwrap
from collections.abc import Iterable
from typing import Any

from pegboard import html_to_text, shorten


class Names:
    """Hands out identifiers, each once."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self._taken = {*reserved, *keyword.kwlist}

    def snake(self, text: str, longest: int = 36) -> str:
        name = "_".join(_words(text)).lower() or "value"
        return self._unique(name if name[0].isalpha() else f"n{name}", longest, "_")

    def camel(self, text: str) -> str:
        name = "".join(word.capitalize() for word in _words(text))
        return self._unique(name if name[:1].isalpha() else f"Item{name}", 36, "")

    def _unique(self, name: str, longest: int, joint: str) -> str:
        stem = name if len(name) <= longest else name[:longest].rpartition("_")[0] or name[:longest]
        candidate, number = stem, 1
        while candidate in self._taken or candidate.startswith("model_"):
            number += 1
            suffix = "_" if joint and number == 2 else f"{joint}{number}"
            candidate = stem.replace("model_", "model", 1)[: longest - len(suffix)] + suffix
        self._taken.add(candidate)
        return candidate


def _words(text: str) -> list[str]:
    return re.findall(r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z0-9]+", text)


def literal(value: Any) -> str:
    """Plain data as source. `repr` escapes every quote, line break and invisible character."""
    return repr(value)


def prose(text: str, indent: int, *, first: str = "", longest: int = 300) -> str:
    """Wrapped lines that are safe inside a docstring."""
    plain = re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", html_to_text(text[:5000], links=False))
    plain = "".join(c if c.isprintable() else " " for c in plain)
    plain = " ".join(plain.replace("\\", "/").replace('"', "'").split())
    if len(plain) > longest:
        plain = plain[:longest].rpartition(". ")[0] or shorten(plain, longest)
    margin, ending = " " * indent, "" if plain.endswith((".", "…", "?", "!")) else "."
    lines = textwrap.wrap(
        first + plain + ending,
        88 if plain.isascii() else 60,  # wide characters count double
        initial_indent=margin,
        subsequent_indent=margin + "    " * bool(first),
        break_on_hyphens=False,
    )
    return "\n".join(lines)
