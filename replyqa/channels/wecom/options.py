from django import forms
from django.core.validators import RegexValidator
from django.utils.translation import gettext_lazy as _

from replyqa.channels.options import Options, Secret

# A leading @ is refused because "@all" would reach the whole company.
validate_member = RegexValidator(r"^[^\s|@][^\s|]{0,63}$", _("This is not a WeCom member's user id."))


def agent_id_field() -> forms.IntegerField:
    return forms.IntegerField(label="AgentId", min_value=1, help_text=_("On the application's page."))


class Credentials(Options):
    corp_id = forms.RegexField(r"^[\w-]{1,64}$", strip=True, label="CorpID", help_text=_("我的企业 → 企业ID."))
    secret = Secret(label="Secret", help_text=_("The self-built application's."))


class CallbackOptions(Credentials):
    token = Secret(label="Token", help_text=_("From the application's 接收消息 → 设置API接收."))
    aes_key = Secret(
        label="EncodingAESKey",
        validators=[RegexValidator(r"^[A-Za-z0-9+/]{43}$", _("An EncodingAESKey has 43 letters and digits."))],
    )
