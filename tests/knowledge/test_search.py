from datetime import UTC, datetime, timedelta
from io import StringIO
from itertools import product

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from audit.events import SYSTEM
from replyqa.agents.models import Provider
from replyqa.configuration.documents import agent_document
from replyqa.core.errors import InvalidInput
from replyqa.core.jobs import job_enqueue, jobs_run_due
from replyqa.core.models import Job
from replyqa.knowledge import embedding
from replyqa.knowledge.models import Entry, Vector
from replyqa.knowledge.selectors import knowledge_search
from replyqa.knowledge.services import entry_save, source_import
from replyqa.knowledge.tasks import CATCH_UP_JOB
from tests.support.factories import make_agent, submit
from tests.support.model_server import ContentFilter, Hang, Raw, Status

pytestmark = pytest.mark.django_db

ITEMS = [
    *map(" ".join, product(["Oak", "Pine", "Walnut", "Steel"], ["desk", "chair", "shelf", "lamp", "wardrobe"])),
    *map("".join, product(["橡木", "松木", "胡桃木", "钢制"], ["书桌", "餐椅", "衣柜", "台灯"])),
    "Phone 14",
    "Phone 15",
]
PRICES = "Item,Price,Code\n" + "".join(f"{item},${100 + 7 * n},AB-{n + 10}\n" for n, item in enumerate(ITEMS))
FAQ = "# Returns\nUnused goods can be returned within 30 days.\n# 发票\n下单后可在订单页申请电子发票。"


def load(agent, content=PRICES, filename="prices.csv", **options):
    return source_import(agent=agent, filename=filename, content=content.encode(), actor=SYSTEM, **options)


def found(agent, *queries, draft=""):
    return [
        item["content"]["Item"] if isinstance(item["content"], dict) else item["name"] or item["content"]
        for item in knowledge_search(agent, queries=queries, draft=draft)
    ]


@pytest.fixture
def shop():
    agent = make_agent(mode="autopilot")
    load(agent)
    load(agent, FAQ, "faq.md")
    return agent


ONLY = {
    "How much are your OAK DESKS?": ["Oak desk"],
    "橡木书桌多少钱？": ["橡木书桌"],
    "胡桃木衣櫃的價格": ["胡桃木衣柜"],
    "Is the ｐｈｏｎｅ 15 in?": ["Phone 15"],
    "Do you have AB-11?": ["Oak chair"],
    "桌子有吗": ["橡木书桌", "松木书桌", "钢制书桌", "胡桃木书桌"],
    "The oak desk, the pine chair, and can I return them?": ["Oak desk", "Pine chair", "Returns"],
    "Can I get an invoice?": ["发票"],
    "What's the price?": [],
    "It was 107, I think": [],
    "Lovely weather today": [],
    "今天天气不错": [],
    "": [],
}


def test_a_search_gives_what_was_asked_about_and_nothing_else(shop):
    assert {message: sorted(found(shop, message)) for message in ONLY} == {key: sorted(ONLY[key]) for key in ONLY}


def test_the_item_may_be_named_earlier_or_by_the_draft(shop):
    assert found(shop, "How much is it?", "It is solid wood.", "Tell me about the oak desk") == ["Oak desk"]
    assert found(shop, "多少钱？", "有的。", "有松木衣柜吗") == ["松木衣柜"]
    assert found(shop, "And in walnut?", "It is $100.", "How much is the oak desk?")[0] == "Walnut desk"
    draft = "The pine chair is $1, the steel lamp $2 and the oak shelf $3."
    assert set(found(shop, "Any ideas?", draft=draft)) == {"Pine chair", "Steel lamp", "Oak shelf"}


def test_a_small_knowledge_base_is_given_whole_and_typed_rules_outlast_an_import():
    agent = make_agent(knowledge=["We close on Sundays.", "Orders over $50 ship free."])
    assert found(agent, "包邮吗") == ["We close on Sundays.", "Orders over $50 ship free."]
    assert found(agent, "Do you ship?")[0] == "Orders over $50 ship free."
    load(agent)
    assert found(agent, "oak desk") == ["Oak desk", "We close on Sundays.", "Orders over $50 ship free."]


def test_a_search_is_one_query_and_sees_one_agent(shop, django_assert_num_queries):
    assert found(make_agent("other", knowledge=["Closed."]), "oak desk") == ["Closed."]
    found(shop, "lamp")
    with django_assert_num_queries(1):
        assert found(shop, "oak desk") == ["Oak desk"]


def test_the_gate_binds_a_price_to_its_row(shop):
    def outcome(price):
        draft = f"The oak desk is ${price}. You can order it from the product page."
        return submit(shop, "How much are the oak desk and oak chair?", conversation=price, draft=draft, evidence=[])

    assert outcome("100").outcome == "sent"
    assert "fact_evidence" in outcome("107").audit.verdict["hard_failure_ids"]


def test_importing_again_replaces_and_a_refused_file_changes_nothing(shop):
    assert found(shop, "pine chair") == ["Pine chair"]
    with pytest.raises(InvalidInput):
        load(shop, "Item,Price\n")
    assert shop.knowledge.count() == len(ITEMS) + 2
    load(shop, "Item,Price\nOak desk,$350")
    assert knowledge_search(shop, queries=["oak desk"])[0]["content"] == {"Item": "Oak desk", "Price": "$350"}
    assert sorted(found(shop, "pine chair")) == ["Oak desk", "Returns", "发票"]


def test_an_entry_stops_being_evidence_when_it_expires(shop, monkeypatch):
    load(shop, expires_at=timezone.now() + timedelta(days=7))
    assert found(shop, "oak desk") == ["Oak desk"]
    later = timezone.now() + timedelta(days=8)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert found(shop, "oak desk") == ["Returns", "发票"]


def test_rows_expire_at_the_end_of_their_day_in_the_agents_time_zone():
    agent = make_agent(time_zone="Asia/Shanghai")
    source = load(agent, "Item,Until\nDesk,2031年1月31日\nLamp,\nRug,2020/1/1", expires_column="until")
    assert source.entries.earliest("pk").expires_at == datetime(2031, 1, 31, 15, 59, 59, tzinfo=UTC)
    assert found(agent, "rug") == ["Desk", "Lamp"]


@pytest.mark.parametrize(
    "dates",
    [
        ("1/31/2031", "2/1/2031"),
        ("31.01.2031", "01.02.2031"),
        ("31-Jan-2031", "2031-02-01"),
        ("Jan 31, 2031", "Feb 1, 2031"),
    ],
)
def test_one_date_that_fits_one_order_settles_its_column(dates):
    source = load(make_agent(), 'Item,Until\nDesk,"{}"\nLamp,"{}"'.format(*dates), expires_column="Until")
    assert [str(entry.expires_at.date()) for entry in source.entries.order_by("pk")] == ["2031-01-31", "2031-02-01"]


@pytest.mark.parametrize(
    ("rows", "column", "says"),
    [
        ("Desk,01/02/2031", "Until", "Row 2: “01/02/2031”"),
        ("Desk,1/31/2031\nLamp,31/1/2031", "Until", "Row 2: “1/31/2031”"),
        ("Desk,1/31/2031\nLamp,soon", "Until", "Row 3: “soon”"),
        ("Desk,2031-01-31", "Expiry", "The columns are: Item, Until."),
    ],
)
def test_an_expiry_is_never_guessed(rows, column, says):
    with pytest.raises(InvalidInput, match=says):
        load(make_agent(), f"Item,Until\n{rows}", expires_column=column)


def test_the_settings_document_neither_drops_imports_nor_revives_what_expired(shop):
    entry_save(entry=Entry(agent=shop, text="Desks are $9.", expires_at=timezone.now()), actor=SYSTEM)
    make_agent(knowledge=["Desks are $9.", "Closed on Sundays."])
    assert agent_document(shop)["knowledge"] == ["Closed on Sundays."]
    assert found(shop, "oak desk") == ["Oak desk", "Closed on Sundays."]


def by_meaning(body):
    """Only what is about sending things back lies on the first axis."""
    vectors = [[1, 0] if "returned" in text or "changed my mind" in text else [0, 1] for text in body["input"]]
    return Raw({"data": [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]})


@pytest.fixture
def embedded(shop, model, monkeypatch):
    """The embedding model is set after the import, and the entries take several runs."""
    monkeypatch.setattr(embedding, "ENTRIES_PER_RUN", 15)
    model.answer("embeddings", by_meaning)
    Provider.objects.create(name="p", base_url=model.base_url, model="scripted", embedding_model="vectors")
    agent = make_agent(provider="p")
    job_enqueue(CATCH_UP_JOB, 0)
    jobs_run_due()
    model.requests.clear()
    return agent


def test_embeddings_find_what_shares_no_word(embedded, model):
    assert found(embedded, "I have regrets and changed my mind, mail a@b.example") == ["Returns"]
    assert "a@b.example" not in str(model.calls("embeddings"))


@pytest.mark.parametrize("outage", [Status(500), Status(401), Hang(), Raw({"data": [{"index": 0, "embedding": [1]}]})])
def test_an_embeddings_outage_leaves_the_search_by_words(embedded, model, monkeypatch, outage):
    monkeypatch.setattr(embedding, "QUERY_SECONDS", 0.2)
    model.answer("embeddings", outage)
    assert found(embedded, "oak desk") == ["Oak desk"]


def test_a_new_import_embeds_only_what_changed(embedded, model):
    load(embedded, PRICES.replace("$100", "$99"))
    jobs_run_due()
    assert [body["input"] for body in model.calls("embeddings")] == [["Item: Oak desk; Price: $99; Code: AB-10"]]
    assert Vector.objects.count() == embedded.knowledge.count()


def test_a_filtered_entry_holds_up_no_other_and_an_outage_is_retried(embedded, model):
    model.answer("embeddings", Status(503))
    load(embedded, "Knives are sold in store.\n\nGifts can be returned too.", "more.txt")
    jobs_run_due()
    model.answer("embeddings", lambda body: ContentFilter() if "Knives" in str(body) else by_meaning(body))
    Job.objects.filter(kind=embedding.EMBED_JOB).update(due_at=timezone.now())
    jobs_run_due()
    assert set(found(embedded, "I changed my mind")) == {"Returns", "Gifts can be returned too."}


def test_the_command_imports_lists_searches_and_deletes(tmp_path):
    def run(*arguments):
        call_command("knowledge", *map(str, arguments), stdout=(said := StringIO()))
        return said.getvalue()

    (file := tmp_path / "价目.csv").write_bytes("商品;价格\r\n书桌;329元\r\n".encode("gb18030"))
    with pytest.raises(CommandError, match=r"GB18030.*\(--encoding\)") as refusal:
        run("import", file)
    assert refusal.value.returncode == 2
    line = "价目.csv: 1 entry, until 2099-01-31 23:59+00:00\n"
    assert run("import", file, "--encoding", "gb18030", "--expires", "2099-01-31") == run("list") == line
    assert '{"商品": "书桌", "价格": "329元"}' in run("search", "书桌")
    assert '{"商品": "书桌", "价格": "329元"}' in run("list", "价目.csv")
    run("delete", "价目.csv")
    assert run("list") == run("search", "书桌") == ""
