import io
import zipfile
from datetime import date

import openpyxl
import pytest

import replyqa
from replyqa.core.errors import InvalidInput
from replyqa.core.limits import UPLOAD_BYTES
from replyqa.knowledge.reading import Options, pieces_of, workbook

DESK, CHAIR = {"Item": "Oak desk", "Price": "329.50"}, {"Item": "Pine chair", "Price": "59"}
CLEAN = "Item,Price\nOak desk,329.50\nPine chair,59\n"


def read(filename, content, **options):
    content = content if isinstance(content, bytes) else content.encode()
    return [
        (piece.title, dict(piece.record) or piece.text) for piece in pieces_of(filename, content, Options(**options))
    ]


def records(filename, content, **options):
    return [content for _, content in read(filename, content, **options) if isinstance(content, dict)]


def xlsx(rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


SAME_TABLE = {
    "clean": CLEAN,
    "Excel's BOM and line ends": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons and decimal commas": "Item;Price\nOak desk;329,50\nPine chair;59\n",
    "tabs": CLEAN.replace(",", "\t"),
    "a declared separator": "sep=|\n" + CLEAN.replace(",", "|"),
    "a title and a note": "Price list,\nExported:,2027-01-31\n,\n" + CLEAN,
    "a title with commas, over semicolons": "Desks, chairs, lamps\nItem;Price\nOak desk;329,50\nPine chair;59",
    "empty rows and columns": ",,,\n,Item,Price,\n,,,\n,Oak desk,329.50,\n\n,Pine chair,59,\n,,,\n",
    "padded and quoted": '"Item" , "Price"\n "Oak desk" , 329.50\nPine chair , ="59"\n',
    "the header repeated": "Item,Price\nOak desk,329.50\nItem,Price\nPine chair,59\n",
    "copied from a chat": f"```csv\n{CLEAN}```\n",
    "padding and colour codes": CLEAN.replace("Oak desk", "\x1b[32mOak desk\x1b[0m\0"),
    "an exponent and an error": "Item,Price,Stock\nOak desk,329.50,#N/A\nPine chair,5.90E+01,",
    "a footnote": CLEAN + "\nPrices include tax\n",
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_csv_as_people_save_it_gives_the_same_records(content):
    assert records("PRICES.CSV", content) == [DESK, CHAIR]


def test_the_title_names_the_records_and_notes_are_kept():
    assert read("a.csv", "Spring prices\nPrices include tax.\n\nItem,Price\nOak desk,329.50") == [
        ("Spring prices", "Prices include tax."),
        ("Spring prices", DESK),
    ]


def test_a_second_table_brings_its_own_columns():
    assert records("a.csv", CLEAN + "\nItem,Deposit\nVan,200") == [DESK, CHAIR, {"Item": "Van", "Deposit": "200"}]


def test_a_row_without_a_price_is_no_title_for_the_next():
    assert read("a.csv", "Item,Price,Stock\nOak desk,,\nPine chair,59,4")[-1] == ("", CHAIR | {"Stock": "4"})


def test_a_header_of_two_rows_is_joined():
    assert records("a.csv", "Item,Price,Stock\n,$,-\nDesk,5,4") == [{"Item": "Desk", "Price $": "5", "Stock": "4"}]
    assert records("a.csv", ",Retail,,Trade,\nItem,Price,Least,Price,Least\nDesk,5,1,4,10") == [
        {"Item": "Desk", "Retail Price": "5", "Retail Least": "1", "Trade Price": "4", "Trade Least": "10"}
    ]


def test_in_a_workbook_the_decimal_mark_applies_only_to_numbers_typed_as_text():
    content = xlsx([["Item", "Price", "Kg"], ["Desk", "1.329,5", 1.234]])
    with pytest.raises(InvalidInput, match=r"row 2: “1\.329,5”"):
        read("a.xlsx", content)
    assert records("a.xlsx", content, decimal_mark="comma") == [{"Item": "Desk", "Price": "1329.5", "Kg": "1.234"}]


def test_columns_of_one_name_keep_both_values():
    assert records("a.csv", "Item,Note,Note\nDesk,oak,flat") == [{"Item": "Desk", "Note": "oak", "Note'": "flat"}]


DATES = {
    "day first": (["31/01/2027", "05/03/2027"], ["2027-01-31", "2027-03-05"]),
    "month first": (["1/31/2027", "3/5/2027"], ["2027-01-31", "2027-03-05"]),
    "with dots": (["31.01.2027", "05.03.2027"], ["2027-01-31", "2027-03-05"]),
    "either order": (["01/02/2027", "05/03/2027"], ["01/02/2027", "05/03/2027"]),
    "no dates": (["45000 km", "1.13.2027"], ["45000 km", "1.13.2027"]),
}


@pytest.mark.parametrize(("typed", "stored"), DATES.values(), ids=DATES)
def test_one_clear_date_settles_the_order_of_the_others(typed, stored):
    found = records("a.csv", "Item,Price,Until\nDesk,46418,{}\nLamp,5,{}".format(*typed))
    assert ([record["Until"] for record in found], found[0]["Price"]) == (stored, "46418")


@pytest.mark.parametrize(
    ("table", "asked", "true", "false"),
    [
        ("Item,Price\nRent,$900\nDeposit,$450\nTotal,$1350", "How much?", "The total is $1350.", "The rent is $1350."),
        ("项目,金额\n租金,900元\n押金,450元\n合计,1350元", "多少钱？", "合计1350元。", "租金是1350元。"),
    ],
)
def test_a_total_is_evidence_of_the_total_and_of_no_item(table, asked, true, false):
    evidence = [{"kind": "knowledge", "content": record} for record in records("a.csv", table)]
    case = {"messages": [{"role": "user", "content": asked}], "evidence": evidence}
    failed = [replyqa.verify(case | {"reply": reply}).hard_failure_ids for reply in (true, false)]
    assert ["fact_evidence" in ids for ids in failed] == [False, True]


OPTIONS = {
    "GB18030": ("商品,价格\n书桌,329".encode("gb18030"), {"encoding": "gb18030"}, {"商品": "书桌", "价格": "329"}),
    "UTF-16": ("Item\tPrice\nDesk\t5".encode("utf-16"), {"encoding": "utf-16"}, {"Item": "Desk", "Price": "5"}),
    "a comma": ("Item;Price\nDesk;1.299 €", {"decimal_mark": "comma"}, {"Item": "Desk", "Price": "1299 €"}),
    "a point": ('Item,Sizes\nBoot,"38,40"', {"decimal_mark": "point"}, {"Item": "Boot", "Sizes": "38,40"}),
    "years as names": ("Plan,2026,2027\nPro,5,6", {"header_row": 1}, {"Plan": "Pro", "2026": "5", "2027": "6"}),
}


@pytest.mark.parametrize(("content", "options", "record"), OPTIONS.values(), ids=OPTIONS)
def test_options_settle_what_the_file_leaves_open(content, options, record):
    assert records("a.csv", content, **options) == [record]


REFUSED = {
    "GB18030 as UTF-8": ("a.csv", "商品,价格".encode("gb18030"), {}, "encoding", "not utf-8 text.*GB18030"),
    "UTF-8 as GB18030": ("a.txt", "商品价格".encode(), {"encoding": "gb18030"}, "encoding", "UTF-8 text, not gb18030"),
    "UTF-16 as UTF-8": ("a.txt", "Desk".encode("utf-16-le"), {}, "encoding", "UTF-16"),
    "no such encoding": ("a.txt", b"Desk", {"encoding": "klingon"}, "encoding", "klingon"),
    "no header": ("a.csv", b"Oak desk,329\nPine chair,59", {}, "header_row", "Row 1 holds values"),
    "1.299": ("a.csv", b"Item;Price\nDesk;1.299", {}, "decimal_mark", "Row 2: “1.299”"),
    "an unquoted comma": ("a.csv", b"Item,Price\nLamp,5\nDesk,1,299", {}, "file", "Row 3 has more cells"),
    "an open quote": ("a.csv", b'Item,Price\n"Desk,5\nLamp,6', {}, "file", "Row 2 has a quote"),
    "a barcode that Excel rounded": ("a.csv", b"Item,Code\nDesk,6.90123E+12", {}, "file", "lost its digits"),
    "a date as a count of days": ("a.csv", b"Item,valid_until\nDesk,46418", {}, "file", "Row 2: “46418” looks like a"),
    "the same in a workbook": ("a.xlsx", [["商品", "截止日期"], ["书桌", 46418.5]], {}, "file", "row 2: “46418.5”"),
    "only a header": ("a.csv", b"Item,Price\n", {}, "file", "no rows"),
    "empty": ("a.md", b"\n", {}, "file", "no text"),
    "old Excel": ("a.xls", b"x", {}, "file", "xlsx"),
    "no workbook": ("a.xlsx", CLEAN.encode(), {}, "file", "not an xlsx"),
    "a formula never worked out": ("a.xlsx", [["Item", "Price"], ["Desk", "=1+1"]], {}, "file", "B2"),
    "too large": ("a.txt", UPLOAD_BYTES + 1, {}, "file", "20 MB"),
}


@pytest.mark.parametrize(("filename", "content", "options", "field", "says"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_names_its_cause(filename, content, options, field, says):
    with pytest.raises(InvalidInput, match=says) as refusal:
        read(filename, xlsx(content) if isinstance(content, list) else bytes(content), **options)
    assert refusal.value.field == field


def test_a_workbook_that_unpacks_too_far_is_not_opened(monkeypatch):
    monkeypatch.setattr(workbook, "UNPACKED_BYTES", 2**20)
    with zipfile.ZipFile(content := io.BytesIO(xlsx([["Item"]])), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(2**20))
    with pytest.raises(InvalidInput, match="unpacks to more than 1 MB"):
        read("a.xlsx", content.getvalue())


def test_cells_are_read_as_they_show():
    def formats(sheet):
        for cell, form in {"B2": '"¥"#,##0.00', "C2": "0%", "D2": "00000", "G2": '0"kg"'}.items():
            sheet[cell].number_format = form

    header = ["Item", "Price", "Off", "Code", "Until", "Sum", "Weight", "Stock"]
    row = ["Desk", 328.996, 0.15, 42, date(2027, 1, 31), 0.1 + 0.2, 30, "#N/A"]
    shown = ["Desk", "¥329", "15%", "00042", "2027-01-31", "0.3", "30kg"]
    assert records("a.xlsx", xlsx([header, row], formats)) == [dict(zip(header, shown, strict=False))]


def test_merged_cells_apply_to_all_that_they_cover():
    def merge(sheet):
        for area in ("A1:D1", "A2:A3", "B2:B3", "C2:D2", "A4:D4", "A5:A6"):
            sheet.merge_cells(area)

    rows = [["价目表"], ["商品", "尺寸", "价格"], [None, None, "零售", "批发"], ["家具"]]
    content = xlsx([*rows, ["书桌", "大", 329, 300], [None, "小", 229, 200]], merge)
    assert read("a.xlsx", content)[-1] == (
        "价目表 / 家具",
        {"商品": "书桌", "尺寸": "小", "价格 零售": "229", "价格 批发": "200"},
    )


def test_hidden_sheets_and_columns_are_left_out():
    def hide(sheet):
        sheet.title = "Desks"
        sheet.column_dimensions["C"].hidden = True
        margins = sheet.parent.create_sheet("Margins")
        margins.append(["Our margin is half"])
        margins.sheet_state = "hidden"

    assert read("a.xlsx", xlsx([["Item", "Price", "Cost"], ["Pine chair", 59, 20]], hide)) == [("Desks", CHAIR)]


MARKDOWN = """\
---
author: Shop
---
# Shop
## Returns
Within **30 days**, on the [order page](https://shop.example/orders).
<!-- It was 60 days. -->

## Prices
| Item | Price |
| --- | ---: |
| Oak desk | ~~399~~ 329.50 |

##配送
- 满300元包邮

## Closed on 1 May
"""


def test_markdown_is_titled_by_its_headings_and_drops_what_is_struck_out():
    assert read("a.md", MARKDOWN) == [
        ("Shop / Returns", "Within 30 days, on the order page (https://shop.example/orders)."),
        ("Shop / Prices", DESK),
        ("Shop / 配送", "- 满300元包邮"),
        ("Shop", "Closed on 1 May"),
    ]


def test_in_text_a_question_stays_with_its_answer():
    assert read(
        "a.txt", "Q: Can I return it?\nA: Within 30 days.\n问：包邮吗\n答：满300元包邮。\n\nHours\n\n9 to 5."
    ) == [
        ("Q: Can I return it?", "A: Within 30 days."),
        ("问：包邮吗", "答：满300元包邮。"),
        ("Hours", "9 to 5."),
    ]


@pytest.mark.parametrize("sentence", ["Item {} costs $1,299.50 today. ", "第{}款售价1299.50元。"])
def test_long_prose_is_cut_between_sentences_and_loses_nothing(sentence):
    sentences = [sentence.format(number) for number in range(100)]
    texts = [text for _, text in read("a.txt", "".join(sentences))]
    assert len(texts) > 2
    assert all(sum(one.strip() in text for text in texts) == 1 for one in sentences)


def test_a_long_list_keeps_its_introduction():
    texts = read("a.md", "These can't be returned:\n\n" + "".join(f"- Article number {n}\n" for n in range(100)))
    assert len(texts) > 1
    assert all(text.startswith("These can't be returned:\n- ") for _, text in texts)
