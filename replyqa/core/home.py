"""The secret key kept in REPLYQA_HOME."""

import contextlib
import os
import secrets
import tempfile
from pathlib import Path

KEY_FILE = "secret_key"


def secret_key_in(home: Path) -> str:
    """Read the key, making it on first use."""
    path = home / KEY_FILE
    if not path.exists():
        # A link appears whole or not at all, so processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=home) as new, contextlib.suppress(FileExistsError):
            new.write(secrets.token_urlsafe(48))
            new.flush()
            os.link(new.name, path)
    return path.read_text().strip()
