"""What files_read shows of a file: an image, or one part of a text."""

import re

from pegboard import InvalidArguments, Media, Reply, cursor_number, page_text
from pegboard_files.document import readable_encoding
from pegboard_files.models import Content

PAGE_CHARACTERS = 20_000
IMAGE_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF....WEBP",
}


def read_part(path: str, data: bytes, line: int, cursor: str | None) -> Reply[Content]:
    for kind, signature in IMAGE_SIGNATURES.items():
        if re.match(signature, data):
            image = Content(path=path, bytes=len(data))
            return Reply(f"{path} ({kind}, {len(data):,} bytes)", image, [Media(data, kind)])
    encoding = readable_encoding(path, data)
    text = data.decode(encoding, "replace")
    total = text.count("\n") + (not text.endswith("\n"))
    if line > total:
        raise InvalidArguments(f"{path} ends at line {total}. Start there or earlier.")
    start = cursor_number(cursor, first=len(text) - len(text.split("\n", line - 1)[-1]))
    part, next_cursor = page_text(text, str(start), PAGE_CHARACTERS)
    first = text.count("\n", 0, start) + 1
    content = Content(
        path=path,
        bytes=len(data),
        text=part,
        encoding=encoding,
        first_line=first,
        next_cursor=next_cursor,
    )
    if next_cursor:
        last = first + part[:-1].count("\n")
        part += f'\n[Lines {first} to {last} of {total}. For more, pass cursor="{next_cursor}".]'
    return Reply(part, content)
