"""Users. An administrator manages only those whose agents are all among their own, and so can never grant more."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import password_validation
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import (
    UnfoldAdminCheckboxSelectMultipleWidget,
    UnfoldAdminPasswordWidget,
    UnfoldAdminRadioSelectWidget,
)

from audit.events import Action, event_record
from replyqa.admin.access import ADMINISTRATORS, Role, agent_ids, user_of
from replyqa.admin.base import ScopedAdmin
from replyqa.admin.navigation import Link
from replyqa.admin.scoping import visible
from replyqa.agents.models import Agent, User

SUPERUSER = "superuser"
ROLES = {
    Role.REVIEWER.value: (_("Reviewer"), _("decides on held replies and talks to customers")),
    Role.ANALYST.value: (_("Analyst"), _("reads, and changes nothing")),
    Role.ADMINISTRATOR.value: (_("Administrator"), _("also changes settings, keys and users")),
    SUPERUSER: (_("Superuser"), _("an administrator of every agent, now and later")),
}


def role_of(user: User) -> str:
    held = {SUPERUSER} if user.is_superuser else {group.name for group in user.groups.all()}
    return next((role for role in reversed(ROLES) if role in held), "")


class UserForm(forms.ModelForm):  # type: ignore[type-arg]
    editor: User
    role = forms.ChoiceField(label=_("Role"), widget=UnfoldAdminRadioSelectWidget)
    new_password = forms.CharField(
        label=_("Password"), strip=False, widget=UnfoldAdminPasswordWidget(attrs={"autocomplete": "new-password"})
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        role, password = self.fields["role"], self.fields["new_password"]
        role.choices = [  # type: ignore[attr-defined]
            (name, gettext("%(role)s: %(meaning)s") % {"role": label, "meaning": meaning})
            for name, (label, meaning) in ROLES.items()
            if name != SUPERUSER or self.editor.is_superuser
        ]
        if self.instance.pk:
            role.initial, password.required = role_of(self.instance), False
            password.help_text = gettext("Leave this empty to keep the present one. A new one signs the user out.")

    def clean(self) -> None:
        super().clean()
        given = self.cleaned_data
        if "agents" in given and not given["agents"] and not self.editor.is_superuser:
            self.add_error("agents", gettext("Choose at least one agent."))
        if password := given.get("new_password"):
            try:
                owner = User(username=given.get("username", ""), email=given.get("email", ""))
                password_validation.validate_password(password, owner)
            except forms.ValidationError as error:
                self.add_error("new_password", error)


@admin.register(User)
class UserAdmin(ScopedAdmin):
    view_roles = ADMINISTRATORS
    form = UserForm
    list_display = ["username", "email", "role_held", "assigned", "is_active", "last_login"]
    list_filter = ["agents", "is_active"]
    search_fields = ["username", "email"]
    change_form_before_template = "setup/user_self.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        users, editor = User.objects.prefetch_related("groups", "agents").order_by("username"), user_of(request)
        if editor.is_superuser:
            return users
        own, assignments = agent_ids(request), User.agents.through.objects
        return users.filter(is_superuser=False, pk__in=assignments.filter(agent__in=own).values("user")).exclude(
            pk__in=assignments.exclude(agent__in=own).values("user")
        )

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """Never one's own row: that would set a password without the old one, or lock the last superuser out."""
        return super().has_change_permission(request) and obj != request.user

    has_delete_permission = has_change_permission

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        if self.has_change_permission(request, obj):
            return ["username", "new_password", "email", "role", "agents", "is_active"]
        return ["username", "email", "role_held", "assigned", "last_login"]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        form.editor = user_of(request)  # The class is made anew for each request.
        return form

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name != "agents":
            return super().formfield_for_dbfield(db_field, request, **kwargs)
        return forms.ModelMultipleChoiceField(
            visible(request, Agent),
            label=_("Agents"),
            required=False,
            widget=UnfoldAdminCheckboxSelectMultipleWidget,
            help_text=_("The user sees only these, and the agents that their app keys made."),
        )

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        role = form.cleaned_data["role"]
        obj.is_staff, obj.is_superuser = True, role == SUPERUSER
        if password := form.cleaned_data["new_password"]:
            obj.set_password(password)
        obj.save()
        obj.groups.set(Group.objects.filter(name=role))

    def record(self, request: HttpRequest, done: Action, obj: Any, fields: Any = ()) -> None:
        """What was granted matters as much as that something was."""
        agents = [str(pk) for pk in obj.agents.values_list("pk", flat=True)]
        event_record(
            done,
            actor=user_of(request).actor,
            target=obj,
            agent_key=None,
            fields=sorted(fields),
            role=role_of(obj),
            agents=agents,
        )

    @admin.display(description=_("role"))
    def role_held(self, user: User) -> Any:
        return ROLES[role][0] if (role := role_of(user)) else None

    @admin.display(description=_("agents"))
    def assigned(self, user: User) -> str:
        return gettext("Every agent") if user.is_superuser else gettext(", ").join(map(str, user.agents.all()))


NAVIGATION = [Link("access", 10, _("Users"), "group", "admin:agents_user_changelist", ADMINISTRATORS)]
