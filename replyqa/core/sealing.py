"""Encryption of stored secrets under the secret key.

Models keep the sealed text and open it only at the point of use, so no page, dump or log shows a secret by accident.
"""

import base64
from functools import cache

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from django.apps import apps
from django.conf import settings
from django.db import models, transaction
from django.utils.translation import gettext as _

from replyqa.core.errors import ServiceError


class SealedField(models.TextField):  # type: ignore[type-arg]
    """Holds what `seal` returns. The type marks the columns that a change of key must rewrite."""


class UnreadableSecret(ServiceError):
    def __init__(self) -> None:
        super().__init__("unreadable_secret", _("A stored secret was saved under another secret key. Enter it again."))


def seal(secret: str) -> str:
    return _cipher().encrypt(secret.encode()).decode() if secret else ""


def unseal(sealed: str) -> str:
    try:
        return _cipher().decrypt(sealed).decode() if sealed else ""
    except InvalidToken:
        raise UnreadableSecret from None


@transaction.atomic
def secrets_reseal() -> int:
    """Encrypt all of them under the present key, or none if any can't be read. Returns how many there are."""
    columns = [field for model in apps.get_models() for field in model._meta.fields if isinstance(field, SealedField)]
    count = 0
    for column in columns:
        rows = column.model._base_manager.select_for_update().exclude(**{column.name: ""})
        for pk, sealed in rows.values_list("pk", column.name):
            count += rows.filter(pk=pk).update(**{column.name: seal(unseal(sealed))})
    return count


def _cipher() -> MultiFernet:
    return MultiFernet([_fernet(key) for key in (settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS)])


@cache
def _fernet(secret_key: str) -> Fernet:
    derived = HKDF(SHA256(), length=32, salt=None, info=b"replyqa stored secrets").derive(secret_key.encode())
    return Fernet(base64.urlsafe_b64encode(derived))
