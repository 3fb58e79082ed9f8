"""TOML that people wrote."""

import re
import tomllib
import unicodedata
from typing import Any

from replyqa.core.errors import InvalidInput


def toml_read(text: str, *, field: str | None = None) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InvalidInput(f"This is not valid TOML: {error}.{_culprit(text, str(error))}", field=field) from None


def _culprit(text: str, problem: str) -> str:
    """A curly quote or a no-break space looks right to the eye. The line itself is not quoted: it may hold a key."""
    if not (place := re.search(r"line (\d+), column (\d+)\)$", problem)):
        return ""
    found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
    if found.isascii():
        return ""
    return f" It has {found!r} there ({unicodedata.name(found, 'unnamed').lower()}). Outside quotes, type plain ASCII."
