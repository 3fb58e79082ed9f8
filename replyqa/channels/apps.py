import pkgutil
from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ChannelsConfig(AppConfig):
    name = "replyqa.channels"
    verbose_name = _("Channels")

    def ready(self) -> None:
        from replyqa.channels import adapters
        from replyqa.channels.notices.news import news_receive
        from replyqa.core.signals import announced

        for module in pkgutil.iter_modules(adapters.__path__, f"{adapters.__name__}."):
            import_module(module.name)
        announced.connect(news_receive)
