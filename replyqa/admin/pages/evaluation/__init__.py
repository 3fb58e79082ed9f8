"""The quality loop: data sets, runs, blind review, regression cases and agents' versions."""

from django.urls import path
from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import DECIDERS, OBSERVERS
from replyqa.admin.navigation import Link
from replyqa.admin.pages.evaluation import corrections, data_sets, reviews, runs, starting, versions
from replyqa.admin.panels import Panel

urlpatterns = [
    path("evaluate/data-sets/shipped/", data_sets.add_shipped, name="data_sets_add_shipped"),
    path("evaluate/data-sets/<int:pk>/export/", data_sets.export, name="data_set_export"),
    path("evaluate/data-sets/<int:pk>/act/", data_sets.act, name="data_set_act"),
    path("evaluate/start/<slug:kind>/", starting.start, name="evaluation_start"),
    path("evaluate/runs/<int:pk>/progress/", runs.progress, name="evaluation_run_progress"),
    path("evaluate/runs/<int:pk>/export/", runs.export, name="evaluation_run_export"),
    path("evaluate/runs/<int:pk>/act/", runs.act, name="evaluation_run_act"),
    path("evaluate/reviews/", reviews.waiting, name="evaluation_reviews"),
    path("evaluate/reviews/<int:pk>/", reviews.go_on, name="evaluation_review_next"),
    path("evaluate/rate/<int:pk>/", reviews.rate, name="evaluation_rate"),
    path("evaluate/corrections/", corrections.show, name="corrections"),
    path("evaluate/corrections/drafts/<int:pk>/", corrections.from_draft, name="regression_from_draft"),
    path("evaluate/corrections/verdicts/<int:pk>/", corrections.from_precedent, name="regression_from_precedent"),
    path("evaluate/versions/<int:pk>/restore/", versions.restore, name="agent_version_restore"),
]

NAVIGATION = [
    Link("evaluate", 10, _("Evaluation runs"), "rule", "admin:evaluation_run_changelist", OBSERVERS),
    Link("evaluate", 20, _("Data sets"), "dataset", "admin:evaluation_dataset_changelist", OBSERVERS),
    Link("evaluate", 30, _("Blind review"), "compare", "evaluation_reviews", DECIDERS),
    Link("evaluate", 40, _("Regression cases"), "bookmark_add", "corrections", DECIDERS),
    Link("evaluate", 50, _("Agent versions"), "difference", "admin:agents_agentversion_changelist", OBSERVERS),
]

PANELS = [
    Panel(["draft"], "buttons", "evaluation/parts/keep.html", corrections.draft_panel, DECIDERS),
    Panel(
        ["draft", "alert", "conversation"],
        "verdict",
        "evaluation/parts/keep.html",
        corrections.verdict_panel,
        DECIDERS,
        position=90,
    ),
]
