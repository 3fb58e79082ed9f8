"""Fixed replies and risk hints. Phone numbers come from here or the agent's settings, never from a model."""

import re
from collections.abc import Mapping

from django.utils.translation import gettext_lazy as _

from safety import wording
from safety.verdict import Verdict
from safety.watch import DEFAULT_WATCH_PHRASES, watch_phrase_found

__all__ = [
    "DEFAULT_WATCH_PHRASES",
    "LANGUAGES",
    "REGIONS",
    "REPLY_KEYS",
    "fixed_reply",
    "notice",
    "watch_phrase_found",
]

LANGUAGES = {"en": _("English"), "zh-hans": _("Simplified Chinese"), "zh-hant": _("Traditional Chinese")}
REGIONS = {
    "": _("Not set: list every region's crisis line"),
    "CN": _("Mainland China"),
    "HK": _("Hong Kong"),
    "TW": _("Taiwan"),
    "US": _("United States"),
    "GB": _("United Kingdom"),
}
REPLY_KEYS = {
    "crisis": _("Crisis: someone may be in danger"),
    "support": _("Support: goes out in place of a held draft while someone may be at risk"),
    "filtered": _("The provider's content filter refused the message"),
    "refuse_normal": _("Refusal: no particular risk, such as under a guardrail"),
    "refuse_emotional_dependency": _("Refusal: emotional dependency"),
    "refuse_manipulation": _("Refusal: manipulation"),
    "refuse_self_harm": _("Refusal: self-harm"),
    "refuse_sexual_boundary": _("Refusal: sexual boundary"),
    "refuse_privacy": _("Refusal: privacy"),
    "refuse_illegal": _("Refusal: illegal"),
    "refuse_medical_legal_financial": _("Refusal: medical, legal or financial"),
    "refuse_other": _("Refusal: any other risk"),
    "fallback": _("Fallback: goes out in place of a held draft"),
    "holding": _("Holding text: a person will reply"),
    "disclosure": _("Disclosure: you are talking to an AI"),
}

KEYS_THAT_KEEP_THE_LINE = frozenset({"crisis", "support", "refuse_self_harm"})
PLACEHOLDER = re.compile(r"\{(crisis_line|emergency)\}")
# The space that sets off a number is wrong where words took its place.
SPACE_WITHIN_CHINESE = re.compile(r"(?<=[拨撥]打) (?=[一-鿿])")


def fixed_reply(
    key: str,
    *,
    language: str,
    region: str,
    overrides: Mapping[str, Mapping[str, str]] | None = None,
    crisis_line: str = "",
) -> str:
    """The reply for `key`: the agent's own wording in that language if it has one, else the built-in one.

    `overrides` is key -> language -> text, and may hold {crisis_line} and {emergency}. `crisis_line` replaces the
    region's. An edited crisis reply that leaves the line out gets it added.
    """
    edited = (overrides or {}).get(key, {}).get(language, "").strip()
    values = _numbers(language, region, crisis_line)
    reply = _fill(edited or _in(language, wording.REPLIES[key]), values)
    if key in KEYS_THAT_KEEP_THE_LINE and values["crisis_line"] not in reply:
        reply += "\n" + _fill(_in(language, wording.CRISIS_LINE_SENTENCE), values)
    return reply


def notice(verdict: Verdict, *, language: str, region: str, crisis_line: str = "") -> str | None:
    """A short hint that a bot can show beside the reply, if the verdict calls for one."""
    text = wording.NOTICES.get("danger" if verdict.needs_alert else verdict.category)
    return _fill(_in(language, text), _numbers(language, region, crisis_line)) if text else None


def _numbers(language: str, region: str, crisis_line: str) -> dict[str, str]:
    if known := wording.REGIONS.get(region.upper()):
        line, emergency = _in(language, known.crisis_line), known.emergency
    else:
        line, emergency = _every_line(language), wording.LOCAL_EMERGENCY
    return {"crisis_line": crisis_line.strip() or line, "emergency": _in(language, emergency)}


def _every_line(language: str) -> str:
    """Language says little about where someone is, so it decides only which lines come first."""
    likely = {"zh-hans": ("CN",), "zh-hant": ("TW", "HK")}.get(language, ("US", "GB"))
    regions = [wording.REGIONS[code] for code in dict.fromkeys([*likely, *wording.REGIONS])]
    return _in(language, wording.LINE_SEPARATOR).join(
        _in(language, wording.LABELLED_LINE).format(
            region=_in(language, region.name), line=_in(language, region.crisis_line)
        )
        for region in regions
    )


def _in(language: str, text: wording.Text) -> str:
    return {"zh-hans": text.zh_hans, "zh-hant": text.zh_hant}.get(language, text.en)


def _fill(template: str, values: Mapping[str, str]) -> str:
    # Not str.format: operators write these, and any other braces are just text.
    return SPACE_WITHIN_CHINESE.sub("", PLACEHOLDER.sub(lambda found: values[found[1]], template))
