"""django-unfold's settings. Imported by the Django settings, so it must not import models."""

UNFOLD = {
    "SITE_TITLE": "ReplyQA",
    "SITE_HEADER": "ReplyQA",
    "SITE_SYMBOL": "verified",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": "/static/replyqa/icon.svg"}],
    "SHOW_HISTORY": False,
    "SHOW_VIEW_ON_SITE": False,
    "SHOW_LANGUAGES": True,
    "ACCOUNT": {"navigation": "replyqa.admin.navigation.account_links"},
    "GLOBAL_CALLBACK": "replyqa.admin.notices.context",
    "SCRIPTS": ["/static/replyqa/site.js"],
    "STYLES": ["/static/replyqa/site.css"],
    "SIDEBAR": {"navigation": "replyqa.admin.navigation.sidebar"},
    "COLORS": {
        # Indigo, so that red, amber and green are left to say how a reply fared.
        "primary": {
            "50": "oklch(96.2% .018 272)",
            "100": "oklch(93% .034 273)",
            "200": "oklch(87% .065 274)",
            "300": "oklch(78.5% .115 275)",
            "400": "oklch(70% .165 277)",
            "500": "oklch(64% .19 277)",
            "600": "oklch(51% .23 277)",
            "700": "oklch(45.7% .22 277)",
            "800": "oklch(39.8% .195 277)",
            "900": "oklch(35.9% .144 279)",
            "950": "oklch(25.7% .09 281)",
        }
    },
}
