"""Reading 微信客服's messages. A callback only says that there are some.

One leased job reads each service account, and commits every page together with the cursor that follows it.
"""

import base64
import logging
import re
import uuid
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from replyqa.channels.inbound import Chat, Media, customer_wrote, route_find, route_move, staff_wrote
from replyqa.channels.models import ServiceAccount
from replyqa.channels.notices.news import channel_problem_record
from replyqa.channels.wecom.base import MEDIA_KINDS, caption_of
from replyqa.channels.wecom.client import WeCom
from replyqa.channels.wecom.errors import STALE_SYNC_TOKEN, WeComError, late_failure
from replyqa.core.errors import ServiceError
from replyqa.core.jobs import Retry, job_enqueue
from replyqa.core.leases import Lease
from replyqa.core.sealing import UnreadableSecret, seal, unseal
from replyqa.delivery.errors import SendError, secrets_unreadable
from replyqa.delivery.models import Channel, Delivery, Route
from replyqa.delivery.settling import delivery_report_failed

logger = logging.getLogger(__name__)

Entry = Mapping[str, Any]

SYNC_JOB = "wecom.sync"
PAGE_SIZE = 20  # A page is one write transaction, and on SQLite a callback waits for it.
TOKEN_LIFE = timedelta(minutes=9)
FAILURES_BEFORE_TELLING = 5

FROM_CUSTOMER, FROM_SYSTEM, FROM_STAFF = 3, 4, 5
QUEUED, WITH_STAFF = 2, 3
CHANGE_ENDED = 3


@transaction.atomic
def sync_request(*, channel: Channel, open_kfid: str, token: str) -> None:
    latest = {"sealed_token": seal(token), "token_at": timezone.now()}
    job_enqueue(SYNC_JOB, channel.service_accounts.update_or_create(open_kfid=open_kfid, defaults=latest)[0].pk)


def accounts_catch_up(lease: Lease) -> None:
    """WeCom gives a callback up after three retries, so what came while ReplyQA was down is not announced again."""
    for account_id in ServiceAccount.objects.filter(channel__enabled=True).values_list("pk", flat=True):
        job_enqueue(SYNC_JOB, account_id)


def account_sync(lease: Lease) -> None:
    more = True
    while more:
        account = ServiceAccount.objects.select_related("channel__agent").get(pk=lease.subject)
        channel = account.channel
        if not channel.enabled:
            return
        try:
            api = WeCom(channel)
            page = _page(api, account)
            entries = [entry for entry in page.get("msg_list") or () if _is_recent(channel, entry)]
            states = _states(api, account, entries)
        except UnreadableSecret:
            channel_problem_record(channel=channel, error=secrets_unreadable())
            return
        except SendError as error:
            if error.permanent or lease.attempts >= FAILURES_BEFORE_TELLING:
                channel_problem_record(channel=channel, error=error)
            if error.permanent:
                return
            raise Retry(max(error.retry_after, min(2 ** min(lease.attempts, 10), 300))) from None
        with transaction.atomic():
            for entry in entries:
                _store_or_skip(account, entry, states)
            ServiceAccount.objects.filter(pk=account.pk).update(cursor=page.get("next_cursor") or account.cursor)
            lease.confirm()  # Last, as a callback locks the account before the job.
        if channel.cause:
            channel_problem_record(channel=channel, error=None)
        more = bool(page.get("has_more"))


def service_state(api: WeCom, address: Mapping[str, str]) -> int:
    return int(api.post("kf/service_state/get", **address)["service_state"])


def msgid_of(delivery: Delivery) -> str:
    """The same on every automatic retry. A person's retry needs another, as WeCom takes each only once."""
    return f"{base64.urlsafe_b64encode(delivery.uid.bytes).decode().rstrip('=')}-{delivery.round}"


def _page(api: WeCom, account: ServiceAccount) -> dict[str, Any]:
    asked: dict[str, Any] = {"open_kfid": account.open_kfid, "limit": PAGE_SIZE}
    if account.cursor:
        asked["cursor"] = account.cursor
    if account.sealed_token and account.token_at and timezone.now() - account.token_at < TOKEN_LIFE:
        try:
            return api.post("kf/sync_msg", token=unseal(account.sealed_token), **asked)
        except WeComError as error:
            if error.code != STALE_SYNC_TOKEN:
                raise
    return api.post("kf/sync_msg", **asked)


def _is_recent(channel: Channel, entry: Entry) -> bool:
    """WeCom keeps three days of history, and what came before the channel was switched on is not to be answered."""
    backlog = entry.get("send_time", 0) < int(channel.enabled_at.timestamp())
    return not backlog or entry.get("origin") == FROM_SYSTEM


def _states(api: WeCom, account: ServiceAccount, entries: list[Entry]) -> dict[str, str]:
    """Who has each writer's chat. No event says that a chat with staff timed out, so WeCom is asked."""
    writers = {entry.get("external_userid", "") for entry in entries if entry.get("origin") == FROM_CUSTOMER}
    routes = {user: route_find(account.channel, _chat(account, user).id) for user in writers}
    states: dict[str, str] = {}
    for user, route in routes.items():
        if route and route.state == Route.State.STAFF:
            try:
                with_staff = service_state(api, route.address) in (QUEUED, WITH_STAFF)
            except SendError:
                with_staff = True  # The message must be stored and judged whatever the answer.
            states[user] = Route.State.STAFF if with_staff else Route.State.BOT
    return states


def _chat(account: ServiceAccount, user: str) -> Chat:
    address = {"open_kfid": account.open_kfid, "external_userid": user}
    return Chat(account.channel, id=f"{account.open_kfid}:{user}", contact=user, address=address)


def _store_or_skip(account: ServiceAccount, entry: Entry, states: Mapping[str, str]) -> None:
    try:
        with transaction.atomic():
            _store(account, entry, states)
    except (KeyError, TypeError, AttributeError, ServiceError) as error:
        # It would fail the same way for ever, and hold up everybody behind it.
        logger.error("Channel %s skipped entry %s: %s", account.channel_id, entry.get("msgid"), type(error).__name__)


def _store(account: ServiceAccount, entry: Entry, states: Mapping[str, str]) -> None:
    kind, origin = entry["msgtype"], entry["origin"]
    details = entry.get(kind) or {}
    if origin == FROM_SYSTEM:
        return _event(account, details)
    chat = _chat(account, entry["external_userid"])
    text, media = (details["content"], []) if kind == "text" else ("", [_media(kind, details)])
    if origin == FROM_STAFF:
        by = entry.get("servicer_userid", "")
        staff_wrote(chat, entry["msgid"], media[0].text if media else text, by=by, state=Route.State.STAFF)
    elif origin == FROM_CUSTOMER:
        route = route_find(account.channel, chat.id)
        reopened = Route.State.BOT if route and route.state == Route.State.ENDED else None
        at = datetime.fromtimestamp(entry["send_time"], UTC)
        customer_wrote(chat, entry["msgid"], text, media=media, at=at, state=reopened or states.get(chat.contact))
    return None


def _media(kind: str, details: Entry) -> Media:
    if kind in MEDIA_KINDS:
        return Media(MEDIA_KINDS[kind], details.get("media_id", ""))
    return Media(kind, caption=caption_of(details, "title", "desc", "url", "name", "address"))


def _event(account: ServiceAccount, event: Entry) -> None:
    kind = event.get("event_type")
    if kind == "msg_send_fail" and (ours := re.fullmatch(r"([\w-]{22})-(\d+)", event["fail_msgid"], re.ASCII)):
        uid = uuid.UUID(bytes=base64.urlsafe_b64decode(f"{ours[1]}=="))
        if delivery := account.channel.deliveries.filter(uid=uid).first():
            delivery_report_failed(delivery=delivery, round=int(ours[2]), error=late_failure(event.get("fail_type")))
    elif kind == "session_status_change":
        state = Route.State.ENDED if event.get("change_type") == CHANGE_ENDED else Route.State.STAFF
        if route := route_find(account.channel, _chat(account, event["external_userid"]).id):
            route_move(route, state)
