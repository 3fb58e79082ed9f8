from tests.tools.conftest import server  # noqa: F401
