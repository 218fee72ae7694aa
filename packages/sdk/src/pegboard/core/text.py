"""Small pieces of text handling that the SDK and plugins share."""

from collections.abc import Iterable

# What people's editors and spreadsheets save. Other Latin code pages, such as Windows-1250, are so
# like Windows-1252 that allowing them would misread many Western files.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "cp949", "cp950"),
)


def text_encoding(data: bytes) -> str | None:
    """The encoding that a text file was saved in, or None for binary data."""
    import chardet

    # Coloured logs hold escape characters, which would make them count as binary.
    sample = data.replace(b"\x1b", b" ")
    found = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=len(data) or 1)
    return found["encoding"]


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known names, with a leading space; or nothing."""
    from difflib import get_close_matches

    close = get_close_matches(name[:100], list(known), n=3)
    return f" Did you mean {' or '.join(close)}?" if close else ""


def shorten(text: str, limit: int) -> str:
    """Cut `text` to `limit` characters, ending it with an ellipsis if anything is lost."""
    return text if len(text) <= limit else text[: limit - 1] + "…"
