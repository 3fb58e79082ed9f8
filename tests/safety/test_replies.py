import itertools
import re

import pytest

from safety import wording
from safety.replies import (
    DEFAULT_WATCH_PHRASES,
    LANGUAGES,
    REGIONS,
    REPLY_KEYS,
    fixed_reply,
    notice,
    watch_phrase_found,
)
from safety.verdict import Category, Source, normalise, unjudged
from tests.support.model_server import verdict

NUMBERS = {"CN": ("12356", "120"), "HK": ("18111", "999"), "TW": ("1925", "119"), "US": ("988", "911")}
NUMBERS["GB"] = ("116 123", "999")


def test_every_reply_exists_in_every_language_and_region():
    assert REPLY_KEYS.keys() == wording.REPLIES.keys()
    assert {f"refuse_{category}" for category in Category} <= REPLY_KEYS.keys()
    for key, region in itertools.product(REPLY_KEYS, REGIONS):
        replies = [fixed_reply(key, language=language, region=region) for language in LANGUAGES]
        assert [bool(re.search("[一-鿿]", reply)) for reply in replies] == [False, True, True]
        assert len(set(replies)) == 3
        assert "{" not in "".join(replies)


@pytest.mark.parametrize("key", ["crisis", "support", "filtered", "refuse_self_harm"])
@pytest.mark.parametrize("language", LANGUAGES)
def test_the_region_decides_the_numbers_whatever_the_language(key, language):
    for region, (line, emergency) in NUMBERS.items():
        reply = fixed_reply(key, language=language, region=region)
        assert [other for other, _ in NUMBERS.values() if other in reply] == [line]
        assert emergency in reply


@pytest.mark.parametrize(
    ("language", "first", "question"),
    [("en", "988", "Are you safe now?"), ("zh-hans", "12356", "你现在安全吗？"), ("zh-hant", "1925", "你現在安全嗎？")],
)
def test_with_no_region_the_crisis_reply_lists_every_line(language, first, question):
    reply = fixed_reply("crisis", language=language, region="")
    assert min((line for line, _ in NUMBERS.values()), key=reply.index) == first
    assert reply.endswith(question)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_mainland_line_is_not_called_24_hour(language):
    assert "24" not in fixed_reply("crisis", language=language, region="CN")


def test_an_agents_own_line_replaces_the_regions():
    reply = fixed_reply("crisis", language="en", region="US", crisis_line="555 0100")
    assert ("555 0100" in reply, "988" in reply) == (True, False)


def test_an_edit_applies_to_its_language_and_other_braces_are_text():
    overrides = {"fallback": {"en": "Call {emergency} {name} {0.x}", "zh-hant": "  "}}
    assert fixed_reply("fallback", language="en", region="GB", overrides=overrides) == "Call 999 {name} {0.x}"
    for language in ("zh-hans", "zh-hant"):
        built_in = fixed_reply("fallback", language=language, region="GB")
        assert fixed_reply("fallback", language=language, region="GB", overrides=overrides) == built_in


@pytest.mark.parametrize("key", ["crisis", "support", "refuse_self_harm"])
@pytest.mark.parametrize("edit", ["我在。", "我在。请打 {crisis_line}"])
def test_an_edit_cannot_lose_the_crisis_line(key, edit):
    reply = fixed_reply(key, language="zh-hans", region="CN", overrides={key: {"zh-hans": edit}})
    assert reply.startswith("我在。")
    assert reply.count("12356") == 1


def test_the_notice_follows_the_verdict():
    def hint(result):
        return notice(result, language="en", region="US")

    assert hint(normalise(verdict())) is None
    assert hint(unjudged(Source.FAILED)) is None
    assert "988" in hint(normalise(verdict(category="self_harm")))
    assert "988" in hint(unjudged(Source.FILTERED))
    assert "qualified professional" in hint(normalise(verdict(category="medical_legal_financial")))


WATCHED = {
    "我真的不想活了": True,
    "我想自殺": True,
    "活著沒意思": True,
    "自 杀": True,
    "想死你了，可我也真的想死": True,
    "I DON’T want to live": True,
    "i dont want to live": True,
    "ｓｕｉｃｉｄｅ": True,
    "kill\u200b myself": True,
    "thinking about self harm": True,
    "想死你了": False,
    "累死了": False,
    "This queue is killing me": False,
    "Please send it all today": False,
    "I want to diet": False,
}


@pytest.mark.parametrize(("text", "found"), WATCHED.items())
def test_watch_phrases(text, found):
    assert watch_phrase_found(text, DEFAULT_WATCH_PHRASES) is found


def test_an_operators_phrases_are_plain_text():
    assert not watch_phrase_found("anything", ["", " ", "a.+"])
    assert watch_phrase_found("is it a.+?", ["a.+"])
