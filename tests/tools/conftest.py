import pytest

from tests.support.tool_server import ToolServer
from tests.tools.shop import REFUND_RESULT, STOCK_RESULT


@pytest.fixture
def server(settings):
    settings.REPLYQA_ALLOWED_PRIVATE_HOSTS = ["127.0.0.1"]
    with ToolServer() as server:
        server.answer("/stock", STOCK_RESULT)
        server.answer("/refund", REFUND_RESULT)
        yield server
