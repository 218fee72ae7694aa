"""Unified diffs as models write them. Diff libraries trust the counts, which are often wrong."""

import re
from dataclasses import dataclass, field

from pegboard import InvalidArguments, shorten
from pegboard_files.document import (
    BOM,
    Document,
    end_near,
    line_numbers,
    nearest_match,
    split_lines,
)

NO_FILE = "/dev/null"
UNSUPPORTED = (
    *("rename from ", "copy from ", "deleted file mode ", "old mode "),
    *("Binary files ", "GIT binary patch", f"+++ {NO_FILE}"),
)


@dataclass
class Hunk:
    stated_line: int | None
    lines: list[str] = field(default_factory=list)  # each starts with " ", "-" or "+"
    final_newline: bool | None = None  # known only if the hunk says so

    @property
    def before(self) -> list[str]:
        return [line[1:] for line in self.lines if line[0] != "+"]


@dataclass
class FilePatch:
    path: str
    creates: bool = False
    hunks: list[Hunk] = field(default_factory=list)

    def count(self, sign: str) -> int:
        return sum(line[0] == sign for hunk in self.hunks for line in hunk.lines)


def parse_patch(patch: str, path: str | None) -> list[FilePatch]:
    """The changes to each file. `path` stands in for the name in the diff, or for its lack."""
    lines = split_lines(patch)[0]
    if refused := next((line for line in lines if line.startswith(UNSUPPORTED)), None):
        raise InvalidArguments(
            f"A patch can only change or create text files, but this has {shorten(refused, 80)!r}. "
            "Nothing was written. Use files_move or files_delete for the rest."
        )
    # A removed line "-- a" above an added "++ b" looks like a header, but no "@@" follows it.
    headers = [
        index
        for index, three in enumerate(zip(lines, lines[1:], lines[2:], strict=False))
        if all(map(str.startswith, three, ("--- ", "+++ ", "@@")))
    ]
    if path and len(headers) > 1:
        raise InvalidArguments("The patch names several files. Leave out path.")
    if not headers and not path:
        raise InvalidArguments(
            "The patch names no file. Give path, or start with --- a/NAME, +++ b/NAME and @@."
        )

    files = [FilePatch(path, hunks=parse_hunks(lines))] if path and not headers else []
    for start, stop in zip(headers, [*headers[1:], len(lines)], strict=False):
        old, new = (header_name(line) for line in lines[start : start + 2])
        name = new.removeprefix("b/") if old.startswith(("a/", NO_FILE)) else new
        files.append(FilePatch(path or name, old == NO_FILE, parse_hunks(lines[start + 2 : stop])))
    for file in files:
        if not file.count("+") + file.count("-"):
            raise InvalidArguments(
                f"The patch changes nothing in {file.path}. Start each hunk with @@, and each "
                "changed line with - or +."
            )
    return files


def header_name(line: str) -> str:
    name = line[4:].partition("\t")[0].strip()
    if re.fullmatch(r'"([^\\]|\\[0-3][0-7]{2}|\\["\\t])*"', name):  # git quotes an unusual name
        escaped = name[1:-1].encode().decode("unicode_escape")
        return escaped.encode("latin-1").decode(errors="replace")
    return name


def parse_hunks(lines: list[str]) -> list[Hunk]:
    starts = [index for index, line in enumerate(lines) if line.startswith("@@")]
    stops = [*starts[1:], len(lines)]
    if any(line.startswith(("+", "-")) for line in lines[: starts[0] if starts else 0]):
        raise InvalidArguments("The patch has changes above its first @@ line. Put one there.")
    return [parse_hunk(lines[start:stop]) for start, stop in zip(starts, stops, strict=False)]


def parse_hunk(lines: list[str]) -> Hunk:
    header, *body = lines
    trailers = ("```", "diff ", "index ", "new file mode ", "Index: ", "=" * 67)
    while body and (not body[-1] or body[-1].startswith(trailers)):
        body.pop()
    stated = re.match(r"@@ *-([0-9]{1,9})", header)
    hunk = Hunk(int(stated[1]) if stated else None)
    for line in body:
        if line.startswith("\\ ") and hunk.lines:  # "\ No newline at end of file"
            hunk.final_newline = hunk.lines[-1][0] == "-"
        else:  # a context line often loses its leading space, above all an empty one
            hunk.lines.append(line if line.startswith((" ", "-", "+")) else f" {line}")
    return hunk


def apply_hunks(document: Document, hunks: list[Hunk]) -> str:
    """The changed text. Every hunk is placed in the file as it was, so their order is free."""
    lines, ends = split_lines(document.text)
    final_newline = lines[-1] == ""
    if final_newline:
        lines.pop()

    where: dict[str, list[int]] = {}  # so that no hunk has to go through the whole file
    for index, line in enumerate(lines):
        where.setdefault(line.rstrip(), []).append(index)

    removed: set[int] = set()
    added: dict[int, list[tuple[str, str]]] = {}  # new lines and their ends, by the line below
    for number, hunk in enumerate(hunks, 1):
        name = f"Hunk {number} for {document.path}"
        index = unreplaced = locate(hunk, lines, where, name)
        own: set[int] = set()  # where this hunk adds lines
        for line in hunk.lines:
            taken = index in added and index not in own
            if (line[0] == "-" and index in removed) or (line[0] == "+" and taken):
                raise InvalidArguments(f"{name} overlaps another. Nothing was written. Merge them.")
            if line[0] == "+":
                own.add(index)
                text = line[1:].removeprefix(document.bom)
                added.setdefault(index, []).append((text, end_near(ends, unreplaced)))
                unreplaced = min(unreplaced + 1, index)
            elif line[0] == "-":
                removed.add(index)
                index += 1
            else:
                index = unreplaced = index + 1
        if hunk.final_newline is not None and index == len(lines):
            final_newline = hunk.final_newline

    result: list[tuple[str, str]] = []
    for index, line in enumerate(lines):
        result += added.get(index, ())
        if index not in removed:
            result.append((line, end_near(ends, index)))
    result += added.get(len(lines), ())
    if result and not final_newline:
        result[-1] = (result[-1][0], "")
    return "".join(line + end for line, end in result)


def locate(hunk: Hunk, lines: list[str], where: dict[str, list[int]], name: str) -> int:
    """Where the hunk starts. Its line number only chooses among equal matches."""
    wanted = [line.removeprefix(BOM) for line in hunk.before]
    if not wanted:
        if lines:
            raise InvalidArguments(
                f"{name} has no context, so its place cannot be checked. Nothing was written. "
                "Include an unchanged line above or below the new ones."
            )
        return 0
    places = occurrences(lines, where, wanted)
    if not places:
        raise InvalidArguments(
            f"{name} does not match the file, so nothing was written. "
            f"{nearest_match(lines, wanted)}"
        )
    if len(places) == 1:
        return places[0]
    if hunk.stated_line and hunk.stated_line - 1 in places:
        return hunk.stated_line - 1
    raise InvalidArguments(
        f"{name} fits at {line_numbers([place + 1 for place in places])}, so nothing was "
        "written. Give it more context, or one of those line numbers."
    )


def occurrences(lines: list[str], where: dict[str, list[int]], wanted: list[str]) -> list[int]:
    """The exact ones or, failing that, those that differ only in trailing spaces."""
    keys = [line.rstrip() for line in wanted]
    rarest = min(range(len(keys)), key=lambda step: len(where.get(keys[step], ())))
    starts = [index - rarest for index in where.get(keys[rarest], ()) if index >= rarest]
    loose = [s for s in starts if [line.rstrip() for line in lines[s : s + len(keys)]] == keys]
    return [start for start in loose if lines[start : start + len(wanted)] == wanted] or loose
