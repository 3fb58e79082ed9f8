"""Validation of an agent's structured settings, shared by the admin, TOML files and the API."""

from collections.abc import Collection
from functools import cache
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from audit import gate
from safety import replies

CHECK_MODES = ("hard", "soft", "off")
REPLY_LANGUAGES = ("en", "zh-hans", "zh-hant")
time_zones = cache(available_timezones)


def validate_time_zone(value: str) -> None:
    if value not in time_zones():
        raise ValidationError(_("%r is not a time zone. Use a name such as Asia/Shanghai.") % value)


def validate_http_url(value: str) -> None:
    """Unlike Django's validator, this takes a bare host name, as containers have."""
    try:
        parts = urlsplit(value)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and len(value.split()) == 1
    except ValueError:
        valid = False
    if not valid:
        raise ValidationError(_("Enter an address that starts with http:// or https://."))


def validate_object(value: Any) -> None:
    if not isinstance(value, dict):
        raise ValidationError(_("Expected a table of names and values."))


def validate_phrases(value: Any) -> None:
    if not isinstance(value, list) or not all(isinstance(phrase, str) and phrase.strip() for phrase in value):
        raise ValidationError(_("Expected a list of phrases, none of them empty."))


def validate_check_modes(value: Any) -> None:
    for mode in _table(value, gate.CHECKS).values():
        _one_of(mode, CHECK_MODES)


def validate_check_weights(value: Any) -> None:
    if not all(type(weight) is int and 0 <= weight <= 100 for weight in _table(value, gate.CHECKS).values()):
        raise ValidationError(_("A weight is a whole number from 0 to 100."))


def validate_word_lists(value: Any) -> None:
    for phrases in _table(value, gate.WORD_LISTS).values():
        validate_phrases(phrases)


def validate_fixed_replies(value: Any) -> None:
    for by_language in _table(value, replies.REPLY_KEYS).values():
        validate_phrases(list(_table(by_language, REPLY_LANGUAGES).values()))


def _table(value: Any, names: Collection[str]) -> dict[str, Any]:
    validate_object(value)
    for name in value:
        _one_of(name, names)
    return dict(value)


def _one_of(value: Any, allowed: Collection[str]) -> None:
    if not isinstance(value, str) or value not in allowed:
        raise ValidationError(
            _("%(value)r is not one of: %(allowed)s.") % {"value": value, "allowed": ", ".join(allowed)}
        )
