"""What every page starts from: the model admins for tables, and `render_page` for the rest."""

from collections.abc import Collection, Iterable
from functools import reduce
from typing import TYPE_CHECKING, Any

from django.contrib import admin, messages
from django.contrib.admin.utils import get_fields_from_path
from django.db import models, transaction
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.text import smart_split, unescape_string_literal
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin, StackedInline, TabularInline

from audit.events import Action, action, event_record
from replyqa.admin.access import ADMINISTRATORS, EVERYONE, NOBODY, Role, has_role, scoped, user_of
from replyqa.admin.customer_text import customer_text, is_masked
from replyqa.admin.fields import TextField, plain_formfield
from replyqa.admin.scoping import AgentKeyFilter, ScopedRelatedFilter, visible
from replyqa.admin.searching import MOST_FOUND, keys_found
from replyqa.core.errors import ServiceError
from replyqa.core.sealing import SealedField

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

ADDED = action("record.added", _("Added a record"))
CHANGED = action("record.changed", _("Changed a record"))
DELETED = action("record.deleted", _("Deleted a record"))


def render_page(request: HttpRequest, template: str, context: dict[str, Any], status: int = 200) -> TemplateResponse:
    """Render a template that extends admin/page.html. `title` in the context heads the page."""
    return TemplateResponse(request, template, admin.site.each_context(request) | context, status=status)


def _is_free_text(field: "models.Field[Any, Any]") -> bool:
    return isinstance(field, models.CharField | models.TextField | models.JSONField) and not field.choices


def _unquoted(term: str) -> str:
    """As Django's search reads a phrase in quotes."""
    return unescape_string_literal(term) if term[0] in "\"'" and term[0] == term[-1] else term


class RoleBound:
    """Permissions that come from roles, and choices that come from the user's agents."""

    view_roles: Collection[Role] = EVERYONE
    change_roles: Collection[Role] = ADMINISTRATORS

    def has_module_permission(self, request: HttpRequest) -> bool:
        return has_role(request, self.view_roles)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return has_role(request, self.view_roles)

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return has_role(request, self.change_roles)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return has_role(request, self.change_roles)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return has_role(request, self.change_roles)

    def get_field_queryset(self, db: Any, db_field: Any, request: Any) -> QuerySet[Any]:
        return visible(request, db_field.related_model)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if isinstance(db_field, models.TextField) and not db_field.choices:
            kwargs.setdefault("form_class", TextField)
        return plain_formfield(db_field) or super().formfield_for_dbfield(db_field, request, **kwargs)  # type: ignore[misc]


class ScopedAdmin(RoleBound, ModelAdmin):
    """Limits rows to the user's agents and actions to the user's roles, and audits every change."""

    agent_path = "agent"
    empty_text: "StrOrPromise" = ""  # What to do next, shown while the table has no rows.
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50
    warn_unsaved_form = True
    # unfold leaves these without types.
    formfield_overrides: Any  # type: ignore[misc]
    list_before_template: Any
    list_after_template: Any
    change_form_before_template: Any
    change_form_after_template: Any

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return scoped(request, super().get_queryset(request), self.agent_path)

    def get_urls(self) -> list[Any]:
        return [route for route in super().get_urls() if not str(route.name).endswith("_history")]

    def lookup_allowed(self, lookup: str, value: Any, request: Any = None) -> bool:
        """Django lets a query string filter on any column, which would spell out a secret letter by letter."""
        secrets = {field.name for field in self.opts.fields if isinstance(field, SealedField)} | {"password", "digest"}
        texts = {field.name for field in self.opts.fields if _is_free_text(field)}
        column = lookup.split("__")[0]
        if is_masked() and column in texts and (lookup != column or customer_text(value) != value):
            return False
        return column not in secrets and super().lookup_allowed(lookup, value, request)

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> Any:
        rows, may_repeat = super().get_search_results(request, queryset, search_term)
        if not (is_masked() and search_term.strip() and self.search_fields):
            return rows, may_repeat
        terms = [_unquoted(term) for term in smart_split(search_term)]
        columns = [name.lstrip("=^") for name in self.search_fields]
        keys = keys_found(rows.order_by("-pk"), columns=columns, terms=terms, limit=MOST_FOUND + 1)
        if len(keys) > MOST_FOUND:
            messages.info(request, _("These are the newest %d results. Narrow the search.") % MOST_FOUND)
        return queryset.filter(pk__in=keys[:MOST_FOUND]), False

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        return [self._scoped_filter(entry) for entry in super().get_list_filter(request)]

    def _scoped_filter(self, entry: Any) -> Any:
        if entry == "agent_key":
            return AgentKeyFilter
        if isinstance(entry, str) and get_fields_from_path(self.model, entry)[-1].is_relation:
            return entry, ScopedRelatedFilter
        return entry

    def agent_key_of(self, obj: Model) -> int | None:
        """The agent under which this row's audit events are filed."""
        agent: Any = reduce(lambda row, name: row and getattr(row, name), self.agent_path.split("__"), obj)
        return agent.pk if isinstance(agent, Model) else agent  # type: ignore[no-any-return]

    def record(self, request: HttpRequest, done: Action, obj: Model, fields: Iterable[str] = ()) -> None:
        """Override it to do nothing where a service that the page calls records the event."""
        actor = user_of(request).actor
        event_record(done, actor=actor, target=obj, agent_key=self.agent_key_of(obj), fields=sorted(fields))

    # Django's own log is not kept: it copies each row's name, which may be a customer's, out of erasure's reach.

    def construct_change_message(self, request: HttpRequest, form: Any, formsets: Any, add: bool = False) -> Any:
        return [*form.changed_data, *(formset.prefix for formset in formsets or () if formset.has_changed())]

    def log_addition(self, request: HttpRequest, obj: Model, message: Any) -> Any:
        self.record(request, ADDED, obj)

    def log_change(self, request: HttpRequest, obj: Model, message: Any) -> Any:
        if message:
            self.record(request, CHANGED, obj, message)

    def log_deletions(self, request: HttpRequest, queryset: Iterable[Model]) -> Any:
        for obj in queryset:
            self.record(request, DELETED, obj)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change=change, **kwargs)
        refusal: ServiceError | None = vars(request).get("refusal")
        if refusal is None:
            return form

        def full_clean(self: Any) -> None:
            form.full_clean(self)
            self.add_error(refusal.field if refusal.field in self.fields else None, refusal.message)

        return type(form.__name__, (form,), {"full_clean": full_clean})

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except ServiceError as refusal:
            # The save was rolled back. Show the form again, with what was typed and why it was refused.
            vars(request)["refusal"] = refusal
            return super().changeform_view(request, *args, **kwargs)

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        listing = super().get_changelist_instance(request)
        if not listing.params:  # unfold offers "Show all" whenever the two counts differ, and one is never taken.
            listing.full_result_count = listing.result_count
        return listing

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        try:
            if request.POST.get("action") == "delete_selected":
                with transaction.atomic():  # Django logs these deletions before it makes them.
                    return super().changelist_view(request, extra_context)
            return super().changelist_view(request, extra_context)
        except ServiceError as refusal:
            return self._refused(request, refusal)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        try:
            return super().delete_view(request, object_id, extra_context)
        except ServiceError as refusal:
            return self._refused(request, refusal)

    def _refused(self, request: HttpRequest, refusal: ServiceError) -> HttpResponse:
        messages.error(request, refusal.message)
        return redirect(request.get_full_path() if request.method == "POST" else "admin:index")


class ReadOnlyAdmin(ScopedAdmin):
    change_roles = NOBODY


class ScopedTabularInline(RoleBound, TabularInline):
    extra = 0
    formfield_overrides: Any  # type: ignore[misc]


class ScopedStackedInline(RoleBound, StackedInline):
    extra = 0
    formfield_overrides: Any  # type: ignore[misc]
