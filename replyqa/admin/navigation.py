"""The sidebar. A module in `pages/` lists its entries in `NAVIGATION` and its own routes in `urlpatterns`."""

import pkgutil
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from replyqa.admin import pages
from replyqa.admin.access import EVERYONE, Role, has_role

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

SECTIONS = {
    "review": _("Review"),
    "analyse": _("Analyse"),
    "evaluate": _("Evaluate"),
    "set_up": _("Set up"),
    "access": _("Access"),
}


@dataclass(frozen=True)
class Link:
    section: str
    position: int
    title: "StrOrPromise"
    icon: str  # A Material Symbols name.
    url_name: str
    roles: Collection[Role] = EVERYONE
    badge: str = ""  # The dotted path of a function from the request to a count.


@cache
def page_modules() -> list[ModuleType]:
    return [import_module(module.name) for module in pkgutil.iter_modules(pages.__path__, f"{pages.__name__}.")]


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    links: list[Link] = [link for module in page_modules() for link in getattr(module, "NAVIGATION", ())]
    shown = sorted((link for link in links if has_role(request, link.roles)), key=lambda link: link.position)
    return [
        {"title": title, "items": items}
        for section, title in SECTIONS.items()
        if (items := [_item(link) for link in shown if link.section == section])
    ]


def account_links(request: HttpRequest) -> list[dict[str, Any]]:
    return [
        {"title": _("Preferences"), "link": reverse("preferences")},
        {"title": _("Change password"), "link": reverse("admin:password_change")},
    ]


def _item(link: Link) -> dict[str, Any]:
    item = {"title": link.title, "icon": link.icon, "link": reverse(link.url_name)}
    return item | {"badge": link.badge} if link.badge else item
