"""Fetching customers' pictures, voice messages and files for the reviewer."""

import shutil
import subprocess
from contextlib import suppress

from django.db import transaction

from replyqa.channels.adapter import adapter_of
from replyqa.channels.models import Attachment
from replyqa.conversations.models import Message
from replyqa.core.jobs import Retry, job_enqueue
from replyqa.core.leases import Lease
from replyqa.core.sealing import seal, unseal
from replyqa.delivery.boundaries import channel_of
from replyqa.delivery.errors import SendError

FETCH_JOB = "attachment.fetch"
RETRY_SECONDS = (5, 30, 300, 1800)
AMR_SIGNATURE = b"#!AMR\n"


def attachment_request(*, message: Message, kind: str, reference: str) -> None:
    attachment = Attachment.objects.create(message=message, kind=kind, sealed_reference=seal(reference))
    job_enqueue(FETCH_JOB, attachment.pk)


def attachment_fetch(lease: Lease) -> None:
    attachment = Attachment.objects.select_related("message__conversation").get(pk=lease.subject)
    if not attachment.sealed_reference:
        return
    adapter = adapter_of(channel_of(attachment.message.conversation))
    try:
        response = adapter.fetch(unseal(attachment.sealed_reference))
    except SendError as error:
        if not error.permanent and lease.attempts <= len(RETRY_SECONDS):
            raise Retry(RETRY_SECONDS[lease.attempts - 1]) from None
        result: dict[str, str | bytes] = {"cause": error.cause, "detail": error.detail}
    else:
        declared = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()[:100]
        content, content_type = _playable(response.content, declared or "application/octet-stream")
        result = {"content": content, "content_type": content_type}
    with transaction.atomic():
        lease.confirm()
        Attachment.objects.filter(pk=attachment.pk).update(sealed_reference="", **result)


def _playable(content: bytes, content_type: str) -> tuple[bytes, str]:
    """WeChat records in AMR, which no browser plays. Without ffmpeg, the reviewer gets it as a download."""
    if not content.startswith(AMR_SIGNATURE):
        return content, content_type
    if ffmpeg := shutil.which("ffmpeg"):
        command = [ffmpeg, "-v", "quiet", "-f", "amr", "-i", "pipe:0", "-t", "300", "-f", "mp3", "pipe:1"]
        with suppress(subprocess.SubprocessError, OSError):
            return subprocess.run(
                command, input=content, capture_output=True, check=True, timeout=30
            ).stdout, "audio/mpeg"
    return content, "audio/amr"
