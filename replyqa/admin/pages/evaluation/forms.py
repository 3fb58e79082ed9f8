"""The form that starts a run. Each kind takes some of its fields."""

from typing import Any

from django import forms
from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold import widgets

from audit.events import Actor
from replyqa.admin.fields import TextField
from replyqa.agents.models import Agent, Provider
from replyqa.evaluation import datasets
from replyqa.evaluation.cases import Cases
from replyqa.evaluation.models import DataSet, Run
from replyqa.evaluation.runs import INPUTS, MOST_REPLAY_TURNS, REPLAY_DAYS, REPLAY_TURNS, run_start
from replyqa.evaluation.shipped import shipped_sets
from replyqa.evaluation.versions import changes_parsed

# A set's name is a slug, and a provider is named by a prefix, so neither can be mistaken for these.
SHIPPED, PROVIDER, REVIEWERS = "shipped:", "provider:", "reviewers"
VERSIONS_OFFERED = 100
UNCHANGED = [("", _("No change"))]
SETTINGS = ("version", "mode", "profile", "provider", "instructions", "changes")
FIELDS: dict[str, tuple[str, ...]] = {
    Run.Kind.REPLAY: ("days", "turns", "analyse_again", "draft_again", "concurrency", *SETTINGS),
    Run.Kind.GATE: ("data_set", "version", "profile", "changes"),
    Run.Kind.SAFETY: ("data_set", "concurrency", "version", "provider", "changes"),
    Run.Kind.DRAFT: ("data_set", "name", "concurrency", "version", "profile", "provider", "instructions", "changes"),
    Run.Kind.SCORE: ("data_set", "new", "judge", "concurrency"),
    Run.Kind.COMPARE: ("data_set", "old", "new", "judge", "seed", "concurrency"),
}


def _select(label: Any, choices: Any = (), **options: Any) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=choices, widget=widgets.UnfoldAdminSelectWidget, **options)


def _number(label: Any, initial: int, least: int, most: int, **options: Any) -> forms.IntegerField:
    widget = widgets.UnfoldAdminIntegerFieldWidget
    return forms.IntegerField(label=label, initial=initial, min_value=least, max_value=most, widget=widget, **options)


def _tick(label: Any, help_text: Any) -> forms.BooleanField:
    return forms.BooleanField(label=label, help_text=help_text, required=False, widget=widgets.UnfoldBooleanWidget)


class StartForm(forms.Form):
    data_set = _select(_("Data set"))
    old = _select(_("Old replies"))
    new = _select(_("New replies"))
    name = forms.CharField(
        label=_("Name for the replies"),
        help_text=_("They are stored as a frozen data set, ready to score or compare."),
        widget=widgets.UnfoldAdminTextInputWidget,
    )
    judge = _select(_("Judge"), required=False, help_text=_("A model tends to favour replies that it wrote itself."))
    seed = _number(_("Seed"), 0, 0, 2**31 - 1, help_text=_("It decides which side of each pair is shown first."))
    days = _number(_("Days to go back"), REPLAY_DAYS, 1, 3650)
    turns = _number(_("Turns at most"), REPLAY_TURNS, 1, MOST_REPLAY_TURNS, help_text=_("The newest are taken."))
    analyse_again = _tick(
        _("Judge each message's safety again"), _("To try a guardrail or a model. It calls the model.")
    )
    draft_again = _tick(_("Write each reply again"), _("To try instructions or a model. It calls the model."))
    concurrency = _number(_("Model calls at a time"), 4, 1, 32)

    version = _select(_("Start from"), required=False)
    mode = _select(_("Mode"), [*UNCHANGED, *Agent.Mode.choices], required=False)
    profile = _select(_("Gate profile"), [*UNCHANGED, *Agent.Profile.choices], required=False)
    provider = _select(_("Provider"), required=False)
    instructions = TextField(label=_("Instructions"), required=False, help_text=_("Leave empty for no change."))
    changes = TextField(
        label=_("Other settings"),
        required=False,
        help_text=_("In TOML, as in an agent's file. A list replaces the whole list."),
        widget=widgets.UnfoldAdminTextareaWidget({"rows": 3, "placeholder": 'guardrails = ["Give no legal advice."]'}),
    )

    def __init__(self, *args: Any, agent: Agent, kind: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.agent, self.kind = agent, kind
        providers = Provider.objects.filter(is_contacts_own=False).order_by("name").values_list("name", flat=True)
        earlier = agent.versions.exclude(number=agent.version).order_by("-number").values_list("number", flat=True)
        choices: dict[str, Any] = {
            **{name: self._sets_of(set_kind) for name, set_kind in INPUTS[kind].items()},
            "judge": [
                ("", gettext("The agent's model")),
                *((PROVIDER + name, name) for name in providers),
                (REVIEWERS, gettext("Reviewers, under Blind review")),
            ],
            "provider": [*UNCHANGED, *((name, name) for name in providers)],
            "version": [
                ("", gettext("The present settings")),
                *(
                    (number, gettext("Version %(number)s") % {"number": number})
                    for number in earlier[:VERSIONS_OFFERED]
                ),
            ],
        }
        for name, options in choices.items():
            self.fields[name].choices = options  # type: ignore[attr-defined]
        if "data_set" in INPUTS[kind]:
            self.fields["data_set"].label = DataSet.Kind(INPUTS[kind]["data_set"]).label
        if kind == Run.Kind.SCORE:
            self.fields["new"].label = gettext("Replies")
        self.fields = {name: self.fields[name] for name in FIELDS[kind]}

    def _sets_of(self, kind: str) -> list[Any]:
        own = dict(self.agent.data_sets.filter(kind=kind).order_by("-pk").values_list("name", "content_hash"))
        shipped = [
            (SHIPPED + name, name)
            for name, one in shipped_sets().items()
            if one.kind == kind and one.content_hash not in own.values()
        ]
        choices: list[Any] = [("", "---------"), *((name, name) for name in own)]
        return [*choices, (gettext("Shipped with ReplyQA"), shipped)] if shipped else choices

    def inputs(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in SETTINGS]

    def settings(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in SETTINGS]

    @transaction.atomic  # A run that is refused leaves no data set behind.
    def start(self, actor: Actor) -> Run:
        given = {name: value for name, value in self.cleaned_data.items() if name not in SETTINGS}
        for name in given.keys() & INPUTS[self.kind].keys():
            given[name] = self._data_set(given[name], actor)
        if name := given.pop("name", ""):
            empty = Cases(DataSet.Kind.REPLIES, [])
            given["new"] = datasets.data_set_create(agent=self.agent, name=name, cases=empty, actor=actor)
        judge = given.pop("judge", "")
        given |= {"by_people": True} if judge == REVIEWERS else {"judge": judge.removeprefix(PROVIDER)}
        return run_start(agent=self.agent, kind=self.kind, actor=actor, changes=self._changes(), **given)

    def _data_set(self, choice: str, actor: Actor) -> DataSet:
        if not choice.startswith(SHIPPED):
            return self.agent.data_sets.get(name=choice)
        name = choice.removeprefix(SHIPPED)
        return datasets.data_set_adopt(agent=self.agent, name=name, cases=shipped_sets()[name].read(), actor=actor)

    def _changes(self) -> dict[str, Any]:
        given = {name: value for name, value in self.cleaned_data.items() if name in SETTINGS and value}
        earlier = self.agent.versions.get(number=given.pop("version")).document if "version" in given else {}
        typed = changes_parsed(given.pop("changes", ""), slug=self.agent.slug)
        return {**earlier, **typed, **given}
