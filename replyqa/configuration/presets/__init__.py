"""Settings that a new agent can start from: one TOML file each."""

import tomllib
from importlib.resources import files
from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from replyqa.core.errors import InvalidInput

PRESETS = {
    "shop": _("Shop assistant: all 14 checks, and what passes is sent"),
    "companion": _("Companion: a persona, with no reviewers needed"),
}


def preset(name: object) -> dict[str, Any]:
    if not isinstance(name, str) or name not in PRESETS:
        raise InvalidInput(gettext("The presets are: %s.") % ", ".join(PRESETS), field="preset", code="invalid_choice")
    return tomllib.loads((files(__name__) / f"{name}.toml").read_text(encoding="utf-8"))
