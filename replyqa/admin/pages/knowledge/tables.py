from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import has_role, user_of
from replyqa.admin.base import ScopedAdmin
from replyqa.configuration.services import agent_version_record
from replyqa.core.limits import MESSAGE_CHARACTERS
from replyqa.knowledge.models import Entry, Source
from replyqa.knowledge.services import entries_delete, entry_save, source_delete


class KnowledgeAdmin(ScopedAdmin):
    list_before_template = "knowledge/buttons.html"

    def record(self, *args: Any, **kwargs: Any) -> None:
        """The services record each change."""

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"may_import": has_role(request, self.change_roles)})

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.delete_queryset(request, self.get_queryset(request).filter(pk=obj.pk))


class ExpiryFilter(admin.SimpleListFilter):
    title = _("state")
    parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("live", gettext("In use")), ("expired", gettext("Expired"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Entry]) -> QuerySet[Entry]:
        chosen = {"live": queryset.exclude, "expired": queryset.filter}.get(self.value() or "")
        return chosen(expires_at__lte=timezone.now()) if chosen else queryset


@admin.register(Entry)
class EntryAdmin(KnowledgeAdmin):
    list_display = ["beginning", "title", "agent", "source", "state"]
    list_filter = ["agent", "source", ExpiryFilter]
    list_select_related = ["agent", "source"]
    search_fields = ["text", "title"]
    ordering = ["pk"]
    empty_text = _("A reply may state only the prices and rules that it has evidence for. Add one, or import a file.")

    def get_fields(self, request: HttpRequest, obj: Entry | None = None) -> list[Any]:
        return ["agent", *(["source", "title"] if obj and obj.source_id else []), "text", "expires_at"]

    def get_readonly_fields(self, request: HttpRequest, obj: Entry | None = None) -> list[str]:
        # An imported text is changed in its file. Changed here, it would change back with the next import.
        return [] if obj is None else ["agent", "source", "title", "text"] if obj.source_id else ["agent"]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "text":
            kwargs |= {"max_length": MESSAGE_CHARACTERS, "help_text": _("One rule, or one item and its price.")}
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        entry_save(entry=obj, actor=user_of(request).actor)
        agent_version_record(agent=obj.agent, actor=user_of(request).actor)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Entry]) -> None:
        for agent in entries_delete(entries=queryset, actor=user_of(request).actor):
            agent_version_record(agent=agent, actor=user_of(request).actor)

    @admin.display(description=_("text"))
    def beginning(self, entry: Entry) -> str:
        return Truncator(entry.text).chars(120)

    @admin.display(description=_("state"), ordering="expires_at")
    def state(self, entry: Entry) -> str:
        if entry.is_expired:
            return format_html('<span class="rq-badge bad">{}</span>', gettext("Expired"))
        if entry.expires_at:
            until = gettext("Until %s") % timezone.localdate(entry.expires_at)
            return format_html('<span class="rq-badge warn">{}</span>', until)
        return format_html('<span class="rq-badge good">{}</span>', gettext("In use"))


@admin.register(Source)
class SourceAdmin(KnowledgeAdmin):
    list_display = fields = readonly_fields = ("name", "agent", "size", "expires_at", "imported_by", "imported_at")
    list_filter = ["agent"]
    list_select_related = ["agent"]
    search_fields = ["name"]
    ordering = ["name"]
    empty_text = _("Import a price list or an FAQ, as Markdown, text, CSV or xlsx.")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Source]:
        sources: QuerySet[Source] = super().get_queryset(request).annotate(count=Count("entries"))
        return sources

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would list every one of the thousands of entries."""
        counts = {self.opts.verbose_name_plural: len(objs), _("knowledge entries"): sum(one.count for one in objs)}
        return [str(source) for source in objs], counts, set(), []

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Source]) -> None:
        for source in queryset:
            source_delete(source=source, actor=user_of(request).actor)

    @admin.display(description=_("entries"))
    def size(self, source: Any) -> str:
        return format_html('<a class="rq-link" href="{}">{}</a>', entries_address(source), source.count)


def entries_address(source: Source) -> str:
    return f"{reverse('admin:knowledge_entry_changelist')}?source__id__exact={source.pk}"
