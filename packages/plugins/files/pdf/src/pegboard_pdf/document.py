"""Everything that touches PDFium, which crashes if two threads use it at once."""

import datetime as dt
import io
import re
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, Field

from pegboard import Context, InvalidArguments, PermissionDenied, in_thread, shorten

T = TypeVar("T")
PICTURE_PIXELS = 1500

_pdfium = threading.Lock()


class Heading(BaseModel):
    title: str
    level: int
    page: int | None


class PageText(BaseModel):
    page: int
    text: str
    scanned: bool = Field(description="The page has a picture but no text. Use pdf_view.")


class Pdf:
    """An open PDF. Each method takes one turn, so that a long search holds nobody else up."""

    def __init__(self, name: str, file: Path) -> None:
        self.name = name
        self.page_count = 0
        self._file = file
        self._document: Any = None

    async def open(self) -> None:
        await self._run(self._open)

    async def close(self) -> None:
        await self._run(lambda: self._document is not None and self._document.close())

    async def metadata(self) -> dict[str, str]:
        return await self._run(lambda: dict(self._document.get_metadata_dict(skip_empty=True)))

    async def outline(self) -> list[Heading]:
        """The bookmarks, two levels deep."""
        return await self._run(lambda: [_heading(mark) for mark in self._document.get_toc(2)])

    async def text(self, number: int) -> PageText:
        return await self._run(lambda: self._text(number))

    async def picture(self, number: int) -> bytes:
        """The page as a JPEG."""
        return await self._run(lambda: self._picture(number))

    def check_page(self, number: int) -> None:
        if not 1 <= number <= self.page_count:
            raise InvalidArguments(
                f"{self.name} has no page {number}. Pick one from 1 to {self.page_count}."
            )

    async def _run(self, work: Callable[[], T]) -> T:
        def locked() -> T:
            import pypdfium2 as pdfium  # type: ignore[import-untyped]

            with _pdfium:
                try:
                    return work()
                except pdfium.PdfiumError as error:
                    if error.err_code in (
                        pdfium.raw.FPDF_ERR_PASSWORD,
                        pdfium.raw.FPDF_ERR_SECURITY,
                    ):
                        raise PermissionDenied(
                            f"{self.name} is locked with a password or certificate. Ask the user "
                            "for an unlocked copy."
                        ) from None
                    raise InvalidArguments(
                        f"{self.name} is not a PDF, or is damaged. Check the file."
                    ) from None

        return await in_thread(locked)

    def _open(self) -> None:
        import pypdfium2 as pdfium

        self._document = pdfium.PdfDocument(self._file)
        self._document.init_forms()  # or a picture would lack what was filled in
        self.page_count = len(self._document)

    def _text(self, number: int) -> PageText:
        import pypdfium2 as pdfium

        with closing(self._document[number - 1]) as page, closing(page.get_textpage()) as layer:
            # PDFium puts U+FFFE for a hyphen at the end of a line.
            text = layer.get_text_range().replace("\r\n", "\n").replace("\ufffe", "-\n").strip()
            scanned = not text and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
        return PageText(page=number, text=text, scanned=scanned)

    def _picture(self, number: int) -> bytes:
        saved = io.BytesIO()
        with (
            closing(self._document[number - 1]) as page,
            closing(page.render(PICTURE_PIXELS / max(page.get_size()))) as bitmap,
        ):
            bitmap.to_pil().convert("RGB").save(saved, "JPEG", quality=85)
        return saved.getvalue()


@asynccontextmanager
async def open_pdf(ctx: Context, path: str) -> AsyncIterator[Pdf]:
    async with ctx.files.local(path) as file:
        pdf = Pdf(path, file)
        try:
            await pdf.open()
            yield pdf
        finally:
            await pdf.close()  # left to the garbage collector, this would run outside the lock


def _heading(mark: Any) -> Heading:
    destination = mark.get_dest()
    index = destination.get_index() if destination else None
    return Heading(
        title=shorten(mark.get_title(), 120),
        level=mark.level + 1,
        page=None if index is None else index + 1,
    )


def parse_day(stamp: str) -> dt.date | None:
    """The day in a PDF's "D:20260903120000+02'00'". Many writers get it wrong."""
    found = re.match(r"(?:D:)?([0-9]{8})", stamp)
    try:
        return dt.date.fromisoformat(found[1]) if found else None
    except ValueError:
        return None
