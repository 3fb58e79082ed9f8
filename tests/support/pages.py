"""Using the admin's pages as a browser would, without one."""

from bs4 import BeautifulSoup
from django.test import Client


def signed_in(user):
    client = Client()
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    client.user = user
    return client


def soup_of(response):
    return BeautifulSoup(response.content, "html.parser")


def text_of(response):
    return " ".join(soup_of(response).get_text(" ").split())


def form_values(response, selector="form[id$=_form]"):
    """What a browser would post if nothing were changed."""
    values = {}
    for control in soup_of(response).select_one(selector).select("input[name], textarea[name], select[name]"):
        if control.name == "textarea":
            sent = [control.text.removeprefix("\n").replace("\n", "\r\n")]
        elif control.name == "select":
            options = control.select("option[selected]") or (
                [] if control.has_attr("multiple") else control.select("option")[:1]
            )
            sent = [option["value"] for option in options]
        elif control.get("type") in ("checkbox", "radio"):
            sent = [control.get("value", "on")] if control.has_attr("checked") else []
        else:
            sent = [control.get("value", "")]
        values.setdefault(control["name"], []).extend(sent)
    return values


def save(client, url, /, changes=None, *, selector="form[id$=_form]", **fields):
    """Open the form at `url`, change some of it, submit it, and follow the answer."""
    return client.post(url, form_values(client.get(url), selector) | (changes or {}) | fields, follow=True)
