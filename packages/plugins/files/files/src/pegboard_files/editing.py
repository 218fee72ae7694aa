"""Replacing literal text, whichever way its lines end."""

import re
from bisect import bisect_left
from difflib import SequenceMatcher

from pegboard import InvalidArguments
from pegboard_files.document import (
    Document,
    end_near,
    line_numbers,
    nearest_match,
    split_lines,
)


def replace_text(document: Document, old: str, new: str, every: bool) -> tuple[str, list[int]]:
    """The changed text, and the line on which each replaced piece began."""
    text = document.text
    lines, ends = split_lines(text)
    old_lines, new_lines = split_lines(old)[0], split_lines(new)[0]
    if old_lines == new_lines:
        raise InvalidArguments("old and new are the same, so there is nothing to change.")

    # The guards keep a match from starting or ending between a CR and its LF.
    pattern = r"(?<!\r(?=\n))" + r"\r?\n".join(map(re.escape, old_lines)) + r"(?<!\r(?=\n))"
    # Overlapping matches are rivals too: "aa" is in "aaa" twice.
    found = re.finditer(f"({pattern})" if every else f"(?=({pattern}))", text)
    spans = [match.span(1) for match in found]
    breaks = [match.start() for match in re.finditer("\n", text)]
    numbers = [bisect_left(breaks, start) + 1 for start, _ in spans]
    if not spans:
        raise InvalidArguments(
            f"That text is not in {document.path}, so nothing was written. "
            f"{nearest_match(lines, old_lines)}"
        )
    if len(spans) > 1 and not every:
        raise InvalidArguments(
            f"That text is in {document.path} {len(spans)} times, at {line_numbers(numbers)}, so "
            "nothing was written. Include more of what surrounds it, or set replace_all."
        )

    # Pairing the lines is slow for a long edit, and matters only where the ends differ.
    origins = line_origins(old_lines, new_lines) if len(set(ends)) > 1 else [0] * len(new_lines)
    pieces, done = [], 0
    for (start, stop), number in zip(spans, numbers, strict=True):
        pieces.append(text[done:start])
        for line, origin in zip(new_lines[:-1], origins, strict=False):
            pieces += [line, end_near(ends, number - 1 + origin)]
        pieces.append(new_lines[-1])
        done = stop
    return "".join(pieces) + text[done:], numbers


def line_origins(old: list[str], new: list[str]) -> list[int]:
    """For each new line, the old line whose end it takes: itself, or one that it replaces."""
    return [
        min(old_start + step, max(old_stop - 1, old_start))
        for _, old_start, old_stop, start, stop in SequenceMatcher(None, old, new).get_opcodes()
        for step in range(stop - start)
    ]
