import codecs

import pytest
from django.urls import reverse

from replyqa.admin.pages.analysis.spreadsheet import CELL_CHARACTERS, as_text
from tests.support.analysis import BLOCK, exported, say

CELLS = {
    "formula": ("=1+1", "'=1+1"),
    "plus": ("+A1", "'+A1"),
    "minus": ("-A1", "'-A1"),
    "at": ("@SUM(A1)", "'@SUM(A1)"),
    "full width": ("＝A1", "'＝A1"),
    "after spaces": ("  =A1", "'  =A1"),
    "after a quote": ('"=A1', "'\"=A1"),
    "after an invisible mark": ("\u200b=A1", "'\u200b=A1"),
    "after a semicolon": ("a;=A1", "a;'=A1"),
    "after a tab": ("a\t=A1", "a\t'=A1"),
    "on a new line": ("a\n=A1", "a\n'=A1"),
    "an id with leading zeros": ("007", "'007"),
    "a long id": ("123456789012345678", "'123456789012345678"),
    "what would be a date": ("3/4", "'3/4"),
    "a sign inside": ("a=b, 2-3 days", "a=b, 2-3 days"),
    "Chinese": ("今晚就结束吧。", "今晚就结束吧。"),
    "empty": ("", ""),
    "too long for a cell": ("x" * 40_000, "x" * CELL_CHARACTERS),
}


@pytest.mark.parametrize(("value", "written"), CELLS.values(), ids=CELLS)
def test_a_cell_stays_text(value, written):
    assert as_text(value) == written


def test_the_export_has_the_filtered_rows_whole_in_utf8_that_excel_knows(analyst, shop):
    message = '=A1 他说："好,\n再见"' + "。" * 300
    say(shop, message, conversation="@home", contact="0086", judged=BLOCK)
    say(shop, "Something else.", judged=BLOCK)

    (row,) = exported(analyst, "high_risk_conversations", q="再见")
    assert (row["Message"], row["Conversation"], row["Contact"]) == (f"'{message}", "'@home", "'0086")
    response = analyst.get(reverse("high_risk_conversations"), {"format": "csv"})
    assert response["Content-Disposition"].startswith('attachment; filename="high-risk-conversations-')
    assert response.getvalue().startswith(codecs.BOM_UTF8 + b"Message,")
