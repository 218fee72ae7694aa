"""HTML fragments, such as posts, mail and feed entries, as readable text."""

import re

_BLOCKS = "p, div, h1, h2, h3, h4, h5, h6, blockquote, pre, ul, ol, table, section, article, hr"
# Private-use stand-ins that survive while the page's own white space is collapsed.
_LINE, _PARAGRAPH, _SPACE = "\U000f0000", "\U000f0001", "\U000f0002"


def html_to_text(html: str | bytes | None, *, links: bool = True) -> str:
    """Plain text with its paragraphs and lists. A link keeps its address unless it shows it.

    Pass bytes when the charset may be in a meta tag.
    """
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(html or "", encoding=isinstance(html, bytes))
    page.strip_tags(["script", "style", "head", "template", "noscript"])
    for node in page.css("sup"):
        if re.match(r"[-+−(]?[0-9]", node.text()):  # or ten to the fifth would read as 105
            node.insert_before("^")
    for node in page.css("del, s, strike"):  # or an old price would read as the price
        if node.text().strip():
            node.insert_before("~~")
            node.insert_after("~~")
    for node in page.css("pre"):
        kept = node.text().replace("\n", _LINE).replace(" ", _SPACE)
        node.replace_with(f"{_PARAGRAPH}{kept}{_PARAGRAPH}")
    for node in page.css("a[href^=http]") if links else ():
        address, label = node.attributes["href"] or "", node.text().strip()
        if label and label[0] not in "#@" and label.rstrip(".…") not in address:
            node.insert_after(f" ({address})")
    marks = {_BLOCKS: _PARAGRAPH, "br, tr": _LINE, "li": f"{_LINE}- ", "td + td, th + th": " | "}
    for selector, mark in marks.items():
        for node in page.css(selector):
            node.insert_before(mark)
            if mark == _PARAGRAPH:
                node.insert_after(mark)
    text = " ".join((page.body.text() if page.body else "").split())
    text = re.sub(f"[ {_LINE}{_PARAGRAPH}]+", _white_space, text)
    return text.strip().replace(_SPACE, " ")


def _white_space(run: re.Match[str]) -> str:
    if _PARAGRAPH in run[0]:
        return "\n\n"
    return "\n" * min(run[0].count(_LINE), 2) or " "
