"""The stated limits on input. docs/api.md gives them to users."""

REQUEST_BYTES = 1024 * 1024
UPLOAD_BYTES = 20 * 1024 * 1024
MESSAGE_CHARACTERS = 8000
JSON_DEPTH = 32
EVIDENCE_ITEMS = 200
HISTORY_MESSAGES = 200
EXTERNAL_ID = r"[A-Za-z0-9_.:@-]{1,128}"
CHANNEL_ID = r"channel\.[0-9]+:"  # How the ids that channels give begin.
