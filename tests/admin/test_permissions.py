"""Every route of the admin, against every role and another agent's data. The table is in permissions.py."""

import re
from dataclasses import dataclass

import pytest
from django.contrib import admin
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, reverse

from replyqa.admin import urls
from replyqa.agents.models import User
from tests.admin.permissions import NOBODY, PAGES, PUBLIC, TABLES, Page
from tests.admin.world import MARKUP, PHONE, World
from tests.support.factories import make_user
from tests.support.pages import signed_in

OTHER = "unassigned-agent"
# What the visitor typed comes back in links, fields and a form's error.
ECHO = re.compile(f'agent(?:=|%3D){OTHER}|value="{OTHER}"|{OTHER} is not one of the available choices')
WRITE = re.compile(r'(?:INSERT INTO|UPDATE|DELETE FROM) "(\w+)"')
OUTSIDE = re.compile(r'<(?:script|link|img|iframe)\b[^>]*\b(?:src|href)="(?:https?:)?//')


def route_names(patterns=urls.urlpatterns, prefix=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from route_names(pattern.url_patterns, f"{pattern.namespace}:" if pattern.namespace else prefix)
        elif pattern.name:
            yield prefix + pattern.name
        else:  # Django's own two redirects have no name. Any other route must, to have a row.
            assert prefix == "admin:", f"Give the route {pattern.pattern} a name."


def table_routes(label):
    return {page: f"admin:{label.replace('.', '_')}_{page}" for page in ("changelist", "add", "change", "delete")}


def expectations():
    yield from PAGES.items()
    for label, table in TABLES.items():
        names = table_routes(label)
        yield names["changelist"], Page(table.see)
        yield names["add"], Page(table.change if table.add is None else table.add)
        yield names["change"], Page(table.see, (label,), post=table.change)
        yield names["delete"], Page(table.change if table.delete is None else table.delete, (label,))


def is_label(argument):
    return isinstance(argument, str) and "." in argument


def address(name, page, world):
    return reverse(name, args=[world.row(one).pk if is_label(one) else one for one in page.args])


@dataclass
class Visit:
    status: int
    location: str
    body: str
    is_html: bool
    written: set

    @property
    def is_refused(self):
        return self.status in (403, 404) or self.location.startswith(reverse("admin:login"))


def visit(client, method, url):
    """Whatever the request changes is undone, so that each one finds the same data."""
    cookies = client.cookies.copy()
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        response = client.generic(method, url)
        body = b"".join(response).decode(errors="replace")
        transaction.set_rollback(True)
    client.cookies.update(cookies)
    written = {found[1] for query in queries if (found := WRITE.match(query["sql"]))} - {"django_session"}
    is_html = response.get("Content-Type", "").startswith("text/html")
    return Visit(response.status_code, response.get("Location", ""), body, is_html, written)


@pytest.fixture
def worlds(db, _model_server):
    """The user's agent and another. The administrator has used both playgrounds, and has since lost the second."""
    administrator = make_user("administrator")
    own, other = (
        World(slug, administrator=administrator, provider_url=_model_server.base_url) for slug in ("own", OTHER)
    )
    for _name, page in expectations():
        for label in filter(is_label, page.args):
            own.row(label), other.row(label)
    yield own, other
    _model_server.reset()


def client_for(role, agent):
    if role == "anonymous":
        return Client()
    user = User.objects.filter(username=role).first() or make_user(role)
    user.agents.add(agent)
    return signed_in(user)


def test_every_route_has_a_row():
    labels = {model._meta.label_lower for model in admin.site._registry}
    routes = set(route_names())
    of_tables = {name for label in labels for name in table_routes(label).values()}
    todo = [f'Add to TABLES: "{label}": Table(see=…, change=…),' for label in sorted(labels - TABLES.keys())]
    todo += [f'Add to PAGES: "{name}": Page(roles, args),' for name in sorted(routes - of_tables - PAGES.keys())]
    todo += [f'Remove "{name}".' for name in sorted((TABLES.keys() - labels) | (PAGES.keys() - routes))]
    assert not todo, "In tests/admin/permissions.py:\n" + "\n".join(todo)


def faults_of(seen, *, allowed, role):
    if seen.status >= 500:
        yield "failed"
    if seen.status != 405 and seen.is_refused == allowed:
        yield "was refused" if allowed else "was allowed"
    if seen.written and (not allowed or role == "analyst"):
        yield f"wrote to {seen.written}"
    if OTHER in seen.body:
        yield "showed another agent's data"
    if seen.is_html and MARKUP in seen.body:
        yield "turned text into markup"
    if role == "analyst" and PHONE in seen.body:
        yield "showed a phone number"
    if OUTSIDE.search(seen.body):
        yield "loads something from outside"


@pytest.mark.parametrize("role", sorted(PUBLIC))
def test_each_page_opens_for_its_roles_only(worlds, role):
    own, _other = worlds
    client, faults = client_for(role, own.agent), []
    for name, page in expectations():
        for method, roles in (("GET", page.get), ("POST", page.get if page.post is None else page.post)):
            seen = visit(client, method, f"{address(name, page, own)}?{page.query}")
            if name == "admin:logout" and seen.location == reverse("admin:index") and role == "anonymous":
                continue  # There is nobody to sign out.
            if name == "preferences" or (name == "set_language" and role != "anonymous"):
                seen.written -= {"agents_user"}  # One's own.
            found = faults_of(seen, allowed=role in roles, role=role)
            faults += [f"{method} {name} {fault} ({seen.status})" for fault in found]
    assert not faults, "\n".join(faults)


def test_another_agents_rows_cannot_be_reached(worlds):
    """As the administrator, who may open every page that another role may."""
    own, other = worlds
    client, faults = client_for("administrator", own.agent), []
    asking = [f"agent={other.agent.pk}", f"agent__id__exact={other.agent.pk}", f"agent={OTHER}"]
    for name, page in expectations():
        labels = list(filter(is_label, page.args))
        if page.get == NOBODY or any(label in TABLES and TABLES[label].shared for label in labels):
            continue
        url = address(name, page, other)
        requests = [("GET", url), ("POST", url)] if labels else [("GET", f"{url}?{query}") for query in asking]
        for method, target in requests:
            seen = visit(client, method, target)
            # Django's own pages answer a row that isn't there with a message on the home page.
            is_hidden = seen.status in (403, 404, 405) or seen.location == reverse("admin:index")
            shown = ECHO.sub("", seen.body)
            if (labels and (not is_hidden or seen.written)) or OTHER in shown or seen.status >= 500:
                faults.append(f"{method} {name} at {target} ({seen.status})")
    assert not faults, "\n".join(faults)


def test_a_superuser_sees_every_agents_rows(worlds):
    """Which also shows that the rows above were hidden, not missing."""
    _own, other = worlds
    client = signed_in(User.objects.create_superuser("root"))
    for label in TABLES:
        seen = visit(client, "GET", reverse(table_routes(label)["change"], args=[other.row(label).pk]))
        assert seen.status == 200 or (seen.status == 302 and seen.location != reverse("admin:index")), label
