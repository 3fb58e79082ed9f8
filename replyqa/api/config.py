"""Settings of the REST framework and the schema. Imported by the Django settings, so it must not import models."""

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["replyqa.api.access.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["replyqa.api.access.HasRole", "replyqa.api.access.NamesNothingMasked"],
    "DEFAULT_THROTTLE_CLASSES": ["replyqa.api.throttling.KeyRate"],
    "DEFAULT_PARSER_CLASSES": ["replyqa.api.parsing.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["replyqa.api.rendering.MaskingRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "replyqa.api.parsing.AlwaysJSON",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "replyqa.api.pagination.NewestFirst",
    "DEFAULT_SCHEMA_CLASS": "replyqa.api.schema.SchemaWithErrors",
    "EXCEPTION_HANDLER": "replyqa.api.errors.exception_handler",
    "UNAUTHENTICATED_USER": None,
}

SPECTACULAR_SETTINGS = {
    "TITLE": "ReplyQA",
    "VERSION": "1",
    "DESCRIPTION": "A safety verdict for every customer message and a deterministic gate for every reply.",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],  # Enumerations stay inline, with no generated names for clients to depend on.
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}
