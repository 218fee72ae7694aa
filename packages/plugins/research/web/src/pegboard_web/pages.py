"""Turning a reply into text that a model can read."""

from typing import TYPE_CHECKING

from pegboard import InvalidArguments, NotFound, html_to_text

if TYPE_CHECKING:
    import httpx

HTML_TYPES = ("text/html", "application/xhtml+xml")
TEXT_ENDINGS = ("json", "/xml", "+xml", "yaml", "toml", "javascript")


def media_type(reply: "httpx.Response") -> str:
    declared: str = reply.headers.get("content-type", "text/html")
    return declared.partition(";")[0].strip().lower()


def read_page(reply: "httpx.Response", whole_page: bool) -> tuple[str | None, str]:
    """A reply's title and text."""
    kind = media_type(reply)
    if kind in HTML_TYPES:
        return read_html(reply, whole_page)
    if kind.startswith("text/") or kind.endswith(TEXT_ENDINGS):
        return None, reply.text
    raise InvalidArguments(f"That address holds {kind}, not text. Look for a web page of it.")


def read_html(reply: "httpx.Response", whole_page: bool) -> tuple[str | None, str]:
    import trafilatura
    from selectolax.lexbor import LexborHTMLParser

    # The header's charset outranks a meta tag, which the parser reads when it is given bytes.
    page = LexborHTMLParser(reply.text if reply.charset_encoding else reply.content, encoding=True)
    text = None
    if not whole_page:
        text = trafilatura.extract(
            page.html or "",
            url=str(reply.url),
            output_format="markdown",
            include_links=True,
            include_comments=False,
        )
    if not (text := text or html_to_text(page.html)):
        raise NotFound("The page has no text. If scripts draw it, use browser_read.")
    title = page.css_first("head > title")
    return " ".join(title.text().split()) if title else None, text
