import sqlite3
from contextlib import ExitStack

import pytest
from django.db import connection

from replyqa.core import leases
from replyqa.core.jobs import job_begin
from replyqa.core.sqlite import pool
from tests.support.factories import drafted, make_agent, submit
from tests.support.model_server import verdict
from tests.support.serving import eventually


@pytest.fixture
def database(tmp_path):
    return str(tmp_path / "pooled.sqlite3")


def test_a_connection_is_used_again_unless_it_comes_back_in_a_transaction(database):
    opened = sqlite3.connect(database)
    pool.give_back(1, database, opened)
    assert pool.take(2, database) is opened
    opened.execute("BEGIN")
    pool.give_back(2, database, opened)
    assert pool.take(3, database) is None


def test_holders_that_never_give_back_shut_nobody_out(database):
    assert [pool.take(holder, database) for holder in range(3)] == [None] * 3


def test_a_turn_holds_no_connection_while_a_model_answers(transactional_db, model):
    ours, held = connection.cursor().db, []
    for title, answer in (("SafetyVerdict", verdict()), ("ReplyDraft", drafted())):
        model.answer(title, lambda body, answer=answer: held.append(ours.connection) or answer)
    assert submit(make_agent(mode="auto")).outcome == "sent"
    assert held == [None, None]


def test_leases_are_renewed_while_nobody_can_get_through_the_pool(transactional_db, settings):
    lease = job_begin("test", 1)
    first_expiry = lease.row.get().lease_until
    settings.REPLYQA_LEASE_SECONDS = 0.2
    with ExitStack() as stack:
        if connection.vendor == "sqlite":
            stack.enter_context(pool._line)
        else:
            for _ in range(connection.pool.max_size - 1):
                stack.enter_context(connection.pool.connection())
        with leases._Heartbeat().keeping(lease):
            eventually(lambda: lease.row.get().lease_until != first_expiry, timeout=20)
