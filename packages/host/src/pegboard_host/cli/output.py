"""Tables and colour for people; plain text for pipes."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def for_people() -> bool:
    return sys.stdout.isatty()


def can_ask() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty()


def printable(text: str) -> str:
    """Text from a plugin or a service must not be able to drive the terminal."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def say(text: str = "") -> None:
    print(printable(text))


def tell(text: str) -> None:
    """Speak to the person without getting into the output."""
    print(printable(text), file=sys.stderr, flush=True)


def ask(question: str) -> str:
    print(printable(question), end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def confirm(question: str, *, default: bool = False) -> bool:
    answer = ask(f"{question} [{'Y/n' if default else 'y/N'}]").lower()
    return answer in ("y", "yes") or (default and not answer)


def print_json(value: Any) -> None:
    if for_people():
        import rich

        rich.print_json(printable(json.dumps(value, ensure_ascii=False)))
    else:
        print(json.dumps(value, ensure_ascii=False))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    if not for_people():
        for row in rows:
            say("\t".join(" ".join(cell.split()) for cell in row))
        return
    import rich
    from rich.table import Table
    from rich.text import Text

    table = Table(
        *headings, box=None, show_header=any(headings), header_style="dim", pad_edge=False
    )
    table.columns[0].style, table.columns[0].no_wrap = "bold cyan", True
    for row in rows:
        table.add_row(*(Text(printable(cell), overflow="fold") for cell in row))
    rich.print(table)
