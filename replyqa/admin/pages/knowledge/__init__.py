"""What agents may state as fact: typed entries, and imported files."""

from django.urls import path
from django.utils.translation import gettext_lazy as _

from replyqa.admin.navigation import Link
from replyqa.admin.pages.knowledge import importing, tables, trying

__all__ = ["tables"]

urlpatterns = [
    path("knowledge/import/", importing.show, name="knowledge_import"),
    path("knowledge/try/", trying.show, name="knowledge_try"),
]
NAVIGATION = [Link("set_up", 30, _("Knowledge"), "menu_book", "admin:knowledge_entry_changelist")]
