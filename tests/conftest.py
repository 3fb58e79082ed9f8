import gc
import threading

import pytest
from django.db import connections
from django.db.models.signals import post_migrate

from replyqa.core.garbage import collector_tune
from replyqa.core.jobs import jobs_run_due
from tests.support.model_server import ModelServer
from tests.support.serving import serving


def pytest_configure():
    collector_tune()
    # Roles use none of Django's permissions, and making them again is most of the cost of emptying the database.
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session")
def _model_server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def model(_model_server, settings):
    """The scripted model server, as the default provider."""
    settings.REPLYQA_LLM_BASE_URL = _model_server.base_url
    settings.REPLYQA_LLM_API_KEY = "sk-scripted"
    settings.REPLYQA_LLM_MODEL = "scripted"
    yield _model_server
    _model_server.reset()


@pytest.fixture(scope="session")
def _web_server(django_db_setup):
    with serving() as url:
        yield url


@pytest.fixture
def served(_web_server, transactional_db):
    """The address of the real web application, running in this process on the test database."""
    return _web_server


@pytest.fixture
def workers(transactional_db):
    """Threads that run jobs as they fall due. Without this, call `jobs_run_due()` when the test is ready for them."""
    stop = threading.Event()

    def work():
        while not stop.wait(0.03):
            jobs_run_due()
        connections.close_all()

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    yield
    stop.set()
    for thread in threads:
        thread.join()
