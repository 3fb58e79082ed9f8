"""The real settings, in a scratch home and with no provider from the developer's environment."""

import atexit
import os
import shutil
import tempfile

home = tempfile.mkdtemp(prefix="replyqa-test-")
atexit.register(shutil.rmtree, home, ignore_errors=True)
for name in [name for name in os.environ if name.startswith("REPLYQA_")]:
    del os.environ[name]
os.environ["REPLYQA_HOME"] = home
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
os.environ["CELERY_BROKER_URL"] = ""
os.environ["REPLYQA_LEASE_SECONDS"] = "86400"  # Tests end leases themselves, and no heartbeat falls between two.

from replyqa.settings import *  # noqa: E402, F403

if DATABASES["default"]["ENGINE"].endswith("sqlite"):  # noqa: F405
    # A file, not memory: threads must lock each other as they do in production.
    DATABASES["default"]["TEST"] = {"NAME": f"{home}/test.sqlite3"}  # noqa: F405
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
REPLYQA_WECOM_API_URL = ""  # No test may reach the real one. The `wecom` fixture puts a stand-in here.
