from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class DeliveryConfig(AppConfig):
    name = "replyqa.delivery"
    verbose_name = _("Delivery")
