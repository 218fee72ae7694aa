"""A text file that can be changed and saved with all its other bytes as they were."""

import codecs
import re
from dataclasses import dataclass
from difflib import get_close_matches

from pegboard import InvalidArguments, shorten, text_encoding

BOM = "\ufeff"


@dataclass(frozen=True)
class Document:
    """`text` keeps its line ends. A byte that has no character is held as a lone surrogate."""

    path: str
    text: str = ""
    encoding: str = "utf-8"
    bom: str = ""

    @classmethod
    def decode(cls, path: str, data: bytes) -> "Document":
        encoding = readable_encoding(path, data)
        if encoding in ("ascii", "utf-8-sig"):
            encoding = "utf-8"
        elif encoding in ("utf-16", "utf-32"):  # these would save in this machine's byte order
            encoding += "-le" if data.startswith(codecs.BOM_LE) else "-be"
        try:
            text = data.decode(encoding, error_handler(encoding))
        except UnicodeDecodeError:
            text = None
        # Some East Asian code pages have two spellings of one character.
        if text is None or text.encode(encoding, error_handler(encoding)) != data:
            raise InvalidArguments(
                f"{path} is damaged or unusual {encoding} text, which an edit would change "
                "further. Nothing was written. Ask the user to save it as UTF-8."
            )
        return cls(path, text.removeprefix(BOM), encoding, BOM if text.startswith(BOM) else "")

    def encode(self, text: str) -> bytes:
        """The bytes of this file with `text` for its content."""
        try:
            return (self.bom + text).encode(self.encoding, error_handler(self.encoding))
        except UnicodeEncodeError as error:
            raise InvalidArguments(
                f"{self.path} is saved as {self.encoding}, which has no "
                f"{error.object[error.start]!r}. Nothing was written. Use another character, or "
                "ask the user to save the file as UTF-8."
            ) from None


def readable_encoding(path: str, data: bytes) -> str:
    if data.startswith(b"%PDF-") or not (encoding := text_encoding(data)):
        raise InvalidArguments(
            f"{path} is not a text file. For a PDF use pdf_read, and for a spreadsheet "
            "sheets_describe."
        )
    return codecs.lookup(encoding).name


def error_handler(encoding: str) -> str:
    return "surrogatepass" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"


def split_lines(text: str) -> tuple[list[str], list[str]]:
    """The lines, and the line ends between them. Text after the last end is a line, if empty."""
    parts = re.split(r"(\r?\n)", text)
    return parts[::2], parts[1::2]


def end_near(ends: list[str], index: int) -> str:
    """The line end that a new line takes, when it is written beside line `index`."""
    return ends[min(index, len(ends) - 1)] if ends else "\n"


def line_numbers(numbers: list[int]) -> str:
    distinct = list(dict.fromkeys(numbers))
    listed = ", ".join(map(str, distinct[:20])) + (" and more" if len(distinct) > 20 else "")
    return f"lines {listed}" if len(distinct) > 1 else f"line {listed}"


def nearest_match(lines: list[str], wanted: list[str]) -> str:
    """A sentence or two that show the part of the file most like `wanted`."""
    anchor = max(wanted, key=lambda line: len(line.strip()))
    keys = [line.strip()[:200] for line in lines]
    key = anchor.strip()[:200]
    close = [key] if key in keys else get_close_matches(key, keys[:20_000], n=1, cutoff=0.5)
    if not key or not close:
        return "Nothing in it is close. Read the file again."

    def agreement(start: int) -> int:
        beside = zip(keys[start : start + len(wanted)], wanted, strict=False)
        return sum(have == want.strip()[:200] for have, want in beside)

    offset = wanted.index(anchor)
    starts = [max(index - offset, 0) for index, have in enumerate(keys) if have == close[0]]
    start = max(starts[:1000], key=agreement)
    shown = shorten("\n".join(lines[start : start + len(wanted)]), 2000)
    printable = re.sub("[\ud800-\udfff]", "\ufffd", shown)
    return f"The nearest match is at line {start + 1}. Copy it exactly:\n{printable}"
