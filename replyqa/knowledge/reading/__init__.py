"""Reading a file into pieces: passages of prose, and table rows that keep their columns."""

import codecs
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePath

from django.utils.translation import gettext as _

from replyqa.core.limits import UPLOAD_BYTES
from replyqa.knowledge.reading.cells import cleaned
from replyqa.knowledge.reading.delimited import delimited_pieces
from replyqa.knowledge.reading.markdown import markdown_pieces
from replyqa.knowledge.reading.pieces import DECIMAL_MARKS, MOST_ENTRIES, Options, Piece, too_many_entries, unreadable
from replyqa.knowledge.reading.prose import text_pieces
from replyqa.knowledge.reading.workbook import workbook_pieces

__all__ = ["DECIMAL_MARKS", "SUFFIXES", "Options", "Piece", "pieces_of"]

SUFFIXES = (".md", ".markdown", ".txt", ".csv", ".tsv", ".xlsx")


def pieces_of(filename: str, content: bytes, options: Options) -> list[Piece]:
    """Raises InvalidInput, which names the cause and the option that mends it."""
    suffix = PurePath(filename).suffix.lower()
    if suffix not in SUFFIXES:
        raise unreadable(_("Save the file as one of these kinds first: %s.") % ", ".join(SUFFIXES))
    if len(content) > UPLOAD_BYTES:
        raise unreadable(_("A file may have at most %d MB. Split it.") % (UPLOAD_BYTES // 2**20))
    pieces = list(islice(_read(suffix, content, options), MOST_ENTRIES + 1))
    if len(pieces) > MOST_ENTRIES:
        raise too_many_entries()
    if not pieces:
        raise unreadable(_("The file has no text and no rows below a header."))
    return pieces


def _read(suffix: str, content: bytes, options: Options) -> Iterator[Piece]:
    if suffix == ".xlsx":
        return workbook_pieces(content, options)
    text = _decoded(content, options.encoding)
    if suffix in (".md", ".markdown"):
        return markdown_pieces(text)
    # Excel saves a sheet as "Text" with tabs between its cells.
    is_table = suffix != ".txt" or all("\t" in line.lstrip() for line in text.splitlines() if line.strip())
    return delimited_pieces(text, options) if is_table else text_pieces(text)


def _decoded(content: bytes, encoding: str) -> str:
    advice = _("Name the encoding that it was saved in: Chinese Windows uses GB18030, and “Unicode text” is UTF-16.")
    misread = " ".join([_("The file is not %s text.") % encoding, advice])
    try:
        text = content.decode(encoding)
    except UnicodeError:
        raise unreadable(misread, field="encoding") from None
    except (LookupError, ValueError):
        raise unreadable(_("There is no encoding named “%s”.") % encoding, field="encoding") from None
    if text.count("\0") * 10 > len(text):  # A stray one is padding. UTF-16 has one beside each letter.
        raise unreadable(misread, field="encoding")
    # Most encodings would take UTF-8 without complaint, and turn it into nonsense.
    is_utf8 = not content.isascii() and content.decode(errors="ignore").encode() == content
    if is_utf8 and not codecs.lookup(encoding).name.startswith("utf"):
        raise unreadable(_("The file is UTF-8 text, not %s.") % encoding, field="encoding")
    return cleaned(text)
