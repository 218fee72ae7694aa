"""Text as Notion's blocks, within its limits on a request."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

Json = dict[str, Any]

RUN_CHARACTERS = 1000  # Notion takes 2,000 as UTF-16 counts them, where an emoji is two
LONGEST_LIST = 100
DEEPEST = 2
MOST_NESTING = 40  # the parser drops whatever lies deeper, and slows as this grows
BATCH_BYTES = 30_000  # too little to hold the 1,000 blocks that a request may have
STYLES = {"strong": "bold", "em": "italic", "s": "strikethrough", "code_inline": "code"}
LANGUAGES = {
    *("bash", "c", "c#", "c++", "css", "diff", "go", "html", "java", "javascript", "json"),
    *("kotlin", "markdown", "mermaid", "php", "python", "ruby", "rust", "shell", "sql", "swift"),
    *("toml", "typescript", "xml", "yaml"),
}


class Parser(MarkdownIt):
    """Reads only the Markdown that blocks can show, so that the rest stays text."""

    def __init__(self) -> None:
        super().__init__("commonmark", {"html": False, "maxNesting": MOST_NESTING})
        self.enable("strikethrough").disable(["autolink", "entity", "image", "reference"])

    def validateLink(self, url: str) -> bool:
        return url.startswith(("https://", "http://", "mailto:")) and len(url) <= 2000


def to_batches(text: str, markdown: bool) -> list[list[Json]]:
    return batches(to_blocks(text, markdown))


def to_blocks(text: str, markdown: bool) -> list[Json]:
    if markdown and nesting(tokens := Parser().parse(text)) < MOST_NESTING:
        return convert(SyntaxTreeNode(tokens).children, depth=0)
    return text_blocks("paragraph", runs(text)) if text else []


def nesting(tokens: list[Token]) -> int:
    steps = (part.nesting for token in tokens for part in token.children or [token])
    return max(accumulate(steps), default=0)


def runs(text: str, styles: Sequence[str] = (), url: str | None = None) -> list[Json]:
    link = {"link": {"url": url}} if url else {}
    annotations = {"annotations": dict.fromkeys(styles, True)} if styles else {}
    return [
        {"text": {"content": text[start : start + RUN_CHARACTERS], **link}, **annotations}
        for start in range(0, len(text), RUN_CHARACTERS)
    ]


def batches(blocks: list[Json]) -> list[list[Json]]:
    """One list for each request."""
    groups: list[list[Json]] = []
    room = 0
    for block in blocks:
        if (needed := size(block)) > room or len(groups[-1]) == LONGEST_LIST:
            groups.append([])
            room = BATCH_BYTES
        groups[-1].append(block)
        room -= needed
    return groups


def size(value: Any) -> int:
    return len(json.dumps(value))


def convert(nodes: Sequence[SyntaxTreeNode], depth: int) -> list[Json]:
    return [block for node in nodes for block in blocks_of(node, depth)]


def blocks_of(node: SyntaxTreeNode, depth: int) -> list[Json]:
    match node.type:
        case "heading":
            return text_blocks(f"heading_{min(int(node.tag[1]), 3)}", list(inline(node)))
        case "fence" | "code_block":
            name = node.info.strip()
            known = name.lower() in LANGUAGES
            return text_blocks(
                "code",
                runs(node.content.removesuffix("\n")),
                language=name.lower() if known else "plain text",
                caption=[] if known else runs(name),
            )
        case "hr":
            return [{"type": "divider", "divider": {}}]
        case "bullet_list" | "ordered_list":
            return convert(node.children, depth)
        case "list_item" | "blockquote":
            return container(node, depth)
    return text_blocks("paragraph", list(inline(node)))


def container(node: SyntaxTreeNode, depth: int) -> list[Json]:
    """A quote or list item: its first paragraph is its own text, and the rest are its children."""
    opens_with_text = bool(node.children) and node.children[0].type == "paragraph"
    text = list(inline(node.children[0])) if opens_with_text else []
    box = re.match(r"\[([ xX])\] ", text[0]["text"]["content"]) if text else None
    if node.type == "blockquote":
        blocks = text_blocks("quote", text)
    elif node.parent and "start" in node.parent.attrs:  # Notion would renumber it from 1
        blocks = text_blocks("paragraph", runs(f"{node.info}{node.markup} ") + text)
    elif node.info:
        blocks = text_blocks("numbered_list_item", text)
    elif box:
        text[0]["text"]["content"] = text[0]["text"]["content"][box.end() :]
        blocks = text_blocks("to_do", text, checked=box[1] != " ")
    else:
        blocks = text_blocks("bulleted_list_item", text)

    children = convert(node.children[opens_with_text:], depth + 1)
    may_nest = depth < DEEPEST and 0 < len(children) <= LONGEST_LIST
    if not may_nest or size(children) > BATCH_BYTES // 2:
        return blocks + children
    blocks[-1][blocks[-1]["type"]]["children"] = children
    return blocks


def text_blocks(kind: str, text: list[Json], **more: Any) -> list[Json]:
    """One block, or several if the text has more runs than a block takes."""
    return [
        {"type": kind, kind: {"rich_text": text[start : start + LONGEST_LIST], **more}}
        for start in range(0, len(text) or 1, LONGEST_LIST)
    ]


def inline(
    node: SyntaxTreeNode, styles: Sequence[str] = (), url: str | None = None
) -> Iterator[Json]:
    if node.type in STYLES:
        styles = [*styles, STYLES[node.type]]
    if node.type in ("text", "code_inline"):
        yield from runs(node.content, styles, url)
    elif node.type in ("softbreak", "hardbreak"):
        yield from runs("\n")
    for child in node.children:
        yield from inline(child, styles, str(node.attrs["href"]) if node.type == "link" else url)
