"""Setting one member of a JSON file, comments allowed, and leaving every other byte alone."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

_STRING = r'"(?:[^"\\]|\\.)*"'
_TOKEN = re.compile(rf'{_STRING}|//[^\n]*|/\*.*?\*/|[{{}}\[\],:]|[^\s{{}}\[\],:"/]+|\S', re.DOTALL)


def loads(text: str) -> Any:
    plain = " ".join(token[0] for token in _tokens(text, 0))
    return json.loads(
        re.sub(rf"({_STRING})|, (?=[\]}}])", lambda found: found[1] or "", plain) or "{}"
    )


def with_value(text: str, keys: Sequence[str], value: Any) -> str:
    """`text`, which `loads` accepts and whose members along `keys` are objects, with one set."""
    if not any(_tokens(text, 0)):
        text += "{}\n"
    newline = "\r\n" if "\r\n" in text else "\n"
    found = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    indent = found[1] if found else "  "

    def written(item: Any, depth: int) -> str:
        lines = json.dumps(item, indent=indent, ensure_ascii=False).split("\n")
        return (newline + indent * depth).join(lines)

    start = end = next(_tokens(text, 0)).start()
    for depth, key in enumerate(keys, 1):
        members = _members(text, start)
        if key not in members:
            for inner in reversed(keys[depth:]):
                value = {inner: value}
            # In first place, the new member needs no comma after whatever comment came last.
            tail = "," if members else newline + indent * (depth - 1)
            member = f"{newline}{indent * depth}{json.dumps(key)}: {written(value, depth)}{tail}"
            return text[: start + 1] + member + text[start + 1 :]
        start, end = members[key]
    return text[:start] + written(value, len(keys)) + text[end:]


def _tokens(text: str, start: int) -> Iterator[re.Match[str]]:
    return (t for t in _TOKEN.finditer(text, start) if not t[0].startswith(("//", "/*")))


def _members(text: str, brace: int) -> dict[str, tuple[int, int]]:
    """Where each value of the object that opens at `brace` starts and ends."""
    members: dict[str, tuple[int, int]] = {}
    tokens = _tokens(text, brace + 1)
    while (token := next(tokens))[0] != "}":
        if token[0] == ",":
            continue
        next(tokens)  # the colon
        first = last = next(tokens)
        depth = int(first[0] in ("{", "["))
        while depth:
            last = next(tokens)
            depth += (last[0] in ("{", "[")) - (last[0] in ("}", "]"))
        members[json.loads(token[0])] = first.start(), last.end()
    return members
