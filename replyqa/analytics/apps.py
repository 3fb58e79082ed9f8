from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class AnalyticsConfig(AppConfig):
    name = "replyqa.analytics"
    verbose_name = _("Analytics")

    def ready(self) -> None:
        from replyqa.analytics import receivers  # noqa: F401
