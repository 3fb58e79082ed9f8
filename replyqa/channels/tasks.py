from replyqa.channels.attachments import FETCH_JOB, attachment_fetch
from replyqa.channels.notices.sending import notice_send, notices_prune
from replyqa.channels.wecom.sync import SYNC_JOB, account_sync, accounts_catch_up
from replyqa.core.celery import Queue
from replyqa.core.jobs import job
from replyqa.delivery.settling import NOTICE_JOB

job(SYNC_JOB, queue=Queue.URGENT)(account_sync)
job("wecom.catch_up", queue=Queue.BACKGROUND, every=900)(accounts_catch_up)
job(FETCH_JOB, queue=Queue.REPLIES)(attachment_fetch)
job(NOTICE_JOB, queue=Queue.DELIVERIES)(notice_send)
job("notice.prune", queue=Queue.BACKGROUND, every=24 * 3600)(notices_prune)
