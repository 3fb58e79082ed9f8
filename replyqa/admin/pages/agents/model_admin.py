from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from replyqa.admin.access import ADMINISTRATORS, has_role, user_of
from replyqa.admin.base import ScopedAdmin, ScopedTabularInline
from replyqa.admin.pages.agents import grids
from replyqa.admin.pages.agents.forms import IN_GRIDS, AgentForm, NewAgentForm
from replyqa.agents.models import Agent, Stage
from replyqa.agents.selectors import default_endpoint
from replyqa.configuration.inheritance import INHERITED
from replyqa.configuration.removal import agent_delete
from replyqa.configuration.services import agent_save, agent_version_record

FIRST_FIELDS = ("preset", "name", "slug", "language", "region", "time_zone", "provider")
TABS = {
    _("Persona"): ("name", "slug", "instructions", "business_goal", "language", "time_zone"),
    _("Sending"): ("mode", "on_hold", "send_holding_text", "handoff", "disclosure_minutes"),
    _("Model"): ("provider", "provider_fallback", "speculative", "context_budget"),
    _("Safety"): ("region", "crisis_line", "voters", "voting_rule", "hold_unjudged", "watch_phrases"),
    _("Checks"): ("profile", "threshold", "max_chinese_characters", "max_english_words", "gate_checks"),
    _("Word lists"): ("gate_words",),
    _("Fixed replies"): ("replies",),
    _("Privacy"): ("retention_days",),
}


class StageInline(ScopedTabularInline):
    model = Stage
    fields = ["position", "name", "goal", "next_steps"]
    ordering_field: Any = "position"
    hide_ordering_field = True
    tab = True
    verbose_name_plural = _("Playbook")


@admin.register(Agent)
class AgentAdmin(ScopedAdmin):
    agent_path = "pk"
    list_display = ["name", "slug", "mode_name", "profile_name", "provider_name", "version"]
    list_filter = ["mode", "profile"]
    list_select_related = ["provider"]
    search_fields = ["name", "slug"]
    ordering = ["name"]
    actions = None
    change_form_before_template = "setup/agent_links.html"
    empty_text = _("An agent is one bot: its persona, its rules and how much it may send alone. Start from a preset.")

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj is None:
            return [(None, {"fields": FIRST_FIELDS})]
        placed = {"id", *IN_GRIDS, *(name for names in TABS.values() for name in names)}
        # A setting that is added to the model appears here until it is given a place above.
        rest = [
            one.name for one in (*self.opts.fields, *self.opts.many_to_many) if one.editable and one.name not in placed
        ]
        tabs = {**TABS, _("More"): rest}
        return [(title, {"classes": ["tab"], "fields": names}) for title, names in tabs.items() if names]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        if obj and obj.parent_id:
            return ["slug", "voters", *(name for name in INHERITED if name not in IN_GRIDS)]
        return ["slug"] if obj else []

    def get_prepopulated_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return {} if obj else {"slug": ["name"]}

    def get_inlines(self, request: HttpRequest, obj: Any) -> Any:
        return [StageInline] if obj else []

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, form=AgentForm if obj else NewAgentForm, **kwargs)
        form.may_change = self.has_change_permission(request, obj)  # The class is made anew for each request.
        return form

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.many_to_many:
            choices = self.get_field_queryset(None, db_field, request)
            return db_field.formfield(queryset=choices, widget=UnfoldAdminCheckboxSelectMultipleWidget)
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> Any:
        agent = context["original"]
        context |= {"links": self._links(request, agent) if agent else [], "show_save_and_add_another": False}
        return super().render_change_form(request, context, *args, **kwargs)

    def _links(self, request: HttpRequest, agent: Agent) -> list[tuple[str, str]]:
        """To the other lists of this agent's settings."""
        links = [
            (gettext("Playground"), reverse("playground", query={"agent": agent.pk})),
            (gettext("Replay"), reverse("evaluation_start", args=["replay"], query={"agent": agent.pk})),
        ] * has_role(request, ADMINISTRATORS)
        for label in (
            "safety.guardrail",
            "knowledge.entry",
            "tools.tool",
            "delivery.channel",
            "agents.apikey",
            "agents.agentversion",
        ):
            for model, pages in self.admin_site._registry.items():
                if model._meta.label_lower == label and pages.has_view_permission(request):
                    query = "agent" if label == "safety.guardrail" else "agent__id__exact"
                    url = reverse(f"admin:{label.replace('.', '_')}_changelist", query={query: agent.pk})
                    links.append((str(capfirst(model._meta.verbose_name_plural)), url))
        return links

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        agent, user = form.instance, user_of(request)
        if preset := form.cleaned_data.get("preset"):
            agent_save(document={"preset": preset, "slug": agent.slug, "name": agent.name}, actor=user.actor)
        else:
            agent_version_record(agent=agent, actor=user.actor)
        if not (change or user.is_superuser):
            user.agents.add(agent)

    def record(self, *args: Any, **kwargs: Any) -> None:
        """The services record each version, and the deletion."""

    def response_add(self, request: HttpRequest, obj: Agent, post_url_continue: Any = None) -> HttpResponse:
        if "_popup" in request.POST:
            return super().response_add(request, obj, post_url_continue)
        messages.success(
            request, gettext("The agent is ready. Try it in the playground, then give your bot an API key.")
        )
        return redirect("admin:agents_agent_change", obj.pk)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would list every message, and ask for the right to delete each kind of row on its own."""
        what = gettext("%s, with its settings, keys, knowledge and trial conversations") % objs[0]
        return [what], {self.opts.verbose_name_plural: 1}, set(), []

    def delete_model(self, request: HttpRequest, obj: Agent) -> None:
        agent_delete(agent=obj, actor=user_of(request).actor)

    @admin.display(description=_("mode"), ordering="mode")
    def mode_name(self, agent: Agent) -> str:
        return _short(agent.get_mode_display())

    @admin.display(description=_("gate profile"), ordering="profile")
    def profile_name(self, agent: Agent) -> str:
        return _short(agent.get_profile_display())

    @admin.display(description=_("provider"), ordering="provider__name")
    def provider_name(self, agent: Agent) -> str:
        if agent.provider or default_endpoint():
            return agent.provider.name if agent.provider else gettext("Default provider")
        return format_html('<span class="rq-badge warn">{}</span>', gettext("None"))

    # For a user who may only look, the admin asks for each grid's value by the name of its form field.

    @admin.display(description=_("Checks"))
    def gate_checks(self, agent: Agent) -> Any:
        return grids.checks_field(agent).initial

    @admin.display(description=_("Word lists"))
    def gate_words(self, agent: Agent) -> Any:
        return grids.words_field(agent).initial

    @admin.display(description=_("Fixed replies"))
    def replies(self, agent: Agent) -> Any:
        return agent.fixed_replies


def _short(choice: str) -> str:
    """A choice's name, without the explanation after its colon."""
    return choice.replace("：", ":").partition(":")[0]
