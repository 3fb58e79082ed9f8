"""Writes this release's stored database: `python -m tests.compatibility.store`. Run it once, when releasing.

It has the demo, a customer who reaches most tables through the services, and a made-up row in each of the rest.
"""

import os
import tempfile
from importlib.metadata import version
from pathlib import Path

import django


def fill():
    from django.apps import apps
    from django.conf import settings

    from replyqa.agents.models import Provider
    from replyqa.core.sealing import seal
    from replyqa.server.demo import demo_load
    from replyqa.server.setup import database_prepare
    from tests.admin.world import World
    from tests.privacy.traces import talk
    from tests.support.factories import make_user
    from tests.support.model_server import ModelServer
    from tests.support.tool_server import ToolServer
    from tests.tools.shop import STOCK_RESULT, make_shop

    database_prepare()
    demo_load()
    world = World("made-up", administrator=make_user("administrator"), provider_url="https://llm.example/v1")
    Provider.objects.update(sealed_api_key=seal("sk-stored"))
    with ModelServer() as model, ToolServer() as server:
        settings.REPLYQA_LLM_BASE_URL, settings.REPLYQA_LLM_MODEL = model.base_url, "scripted"
        settings.REPLYQA_ALLOWED_PRIVATE_HOSTS = ["127.0.0.1"]
        server.answer("/stock", STOCK_RESULT)
        agent = make_shop(server, slug="with-tools")
        talk(model, agent, "u-7", "熊猫")
    agent.tools.update(url="https://shop.example/")
    for table in apps.get_models():
        if table.__module__.startswith(("replyqa.", "safety.", "audit.")) and not table._base_manager.exists():
            world.row(table._meta.label_lower)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(REPLYQA_HOME=home, DJANGO_SETTINGS_MODULE="replyqa.settings", DATABASE_URL="")
        django.setup()
        fill()
        django.core.management.call_command("backup", Path(__file__).parent / "stored" / f"{version('replyqa')}.zip")
