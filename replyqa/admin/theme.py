"""django-unfold's settings. Imported by the Django settings, so it must not import models."""

UNFOLD = {
    "SITE_TITLE": "ReplyQA",
    "SITE_HEADER": "ReplyQA",
    "SIDEBAR": {"navigation": "replyqa.admin.navigation.sidebar"},
}
