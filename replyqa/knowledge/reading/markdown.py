"""Markdown: each passage is titled by the headings above it, and a table's rows are records."""

import re
from collections.abc import Iterator

from django.utils.html import strip_tags
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from replyqa.knowledge.reading.pieces import Piece, title_of
from replyqa.knowledge.reading.prose import passages
from replyqa.knowledge.reading.tables import column_names, record_piece

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?:\w[\w-]*:.*\n(?:[ \t-].*\n)*?)+---[ \t]*\n")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_UNSPACED_HEADING = re.compile(r"^(#{1,6})(?=[\u3400-\u9fff])", re.MULTILINE)
_STRUCK = re.compile(r"<(del|s|strike)>[^<]*</\1>", re.IGNORECASE)


def markdown_pieces(text: str) -> Iterator[Piece]:
    text = _UNSPACED_HEADING.sub(r"\1 ", _STRUCK.sub("", _COMMENT.sub("", _FRONT_MATTER.sub("", text))))
    blocks = SyntaxTreeNode(MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)).children
    headings: dict[str, str] = {}
    lines: list[str] = []
    for block in blocks:
        if block.type not in ("heading", "table"):
            lines.extend(_lines(block))
            continue
        title = title_of(headings.values())
        yield from passages(title, lines)
        if block.type == "table":
            lead = lines[-1].rstrip(":：") if lines and lines[-1].endswith((":", "：")) else ""
            yield from _records(block, title_of([*headings.values(), lead]))
        else:
            headings = {tag: heading for tag, heading in headings.items() if tag < block.tag}
            headings[block.tag] = _plain(block)
            if _stands_alone(block):
                lines = [headings.pop(block.tag)]
                continue
        lines = []
    yield from passages(title_of(headings.values()), lines)


def _stands_alone(heading: SyntaxTreeNode) -> bool:
    """With nothing under it, a heading is itself the statement: "## Closed on 1 May"."""
    following = heading.next_sibling
    return bool(_plain(heading)) and (not following or (following.type == "heading" and following.tag <= heading.tag))


def _records(table: SyntaxTreeNode, title: str) -> Iterator[Piece]:
    rows = [row for part in table.children for row in part.children]
    header, *body = [[_plain(cell) for cell in row.children] for row in rows]
    names = column_names(header)
    for row, cells in zip(rows[1:], body, strict=True):
        if any(cells):
            yield record_piece(title, names, cells, row=row.map[0] + 1 if row.map else 0)


def _lines(block: SyntaxTreeNode) -> Iterator[str]:
    if block.type == "list_item":
        first, *rest = [line for child in block.children for line in _lines(child)] or [""]
        yield from filter(None, [first and f"{block.info}{block.markup if block.info else '-'} {first}"])
        yield from (f"  {line}" for line in rest)
    elif block.type == "table":  # Inside a list or a quotation.
        yield from (piece.text for piece in _records(block, ""))
    elif block.type == "inline" or not block.children:
        content = _plain(block) if block.children else block.content
        content = strip_tags(content) if block.type == "html_block" else content
        yield from filter(None, map(str.strip, content.splitlines()))
    else:
        for child in block.children:
            yield from _lines(child)


def _plain(node: SyntaxTreeNode) -> str:
    """The words without their markup. What is struck through is an old price, and no evidence."""
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if node.type == "html_inline":
        return " " if node.content.lower().startswith("<br") else ""
    if node.type in ("s", "image"):
        return ""
    text = "".join(map(_plain, node.children)) if node.children else node.content
    if node.type == "link" and (address := str(node.attrs["href"])).startswith("http") and address != text:
        return f"{text} ({address})"
    return re.sub(" {2,}", " ", text).strip() if node.type == "inline" else text
