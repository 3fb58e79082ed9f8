"""Django's settings, read from the environment. docs/settings.md lists the variables."""

from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

from replyqa.admin.theme import UNFOLD  # noqa: F401
from replyqa.api.config import REST_FRAMEWORK, SPECTACULAR_SETTINGS  # noqa: F401
from replyqa.core import limits
from replyqa.core.home import secret_key_in
from replyqa.llm import OUTPUT_METHODS, WIRE_APIS

env = environ.Env()
PACKAGE = Path(__file__).parent

REPLYQA_HOME = Path(env.str("REPLYQA_HOME", "") or user_data_path("replyqa")).expanduser().resolve()
REPLYQA_HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
REPLYQA_PUBLIC_URL = env.str("REPLYQA_PUBLIC_URL", "").rstrip("/")
REPLYQA_ALLOWED_PRIVATE_HOSTS = env.list("REPLYQA_ALLOWED_PRIVATE_HOSTS", default=[])
REPLYQA_LLM_BASE_URL = env.str("REPLYQA_LLM_BASE_URL", "")
REPLYQA_LLM_API_KEY = env.str("REPLYQA_LLM_API_KEY", "")
REPLYQA_LLM_MODEL = env.str("REPLYQA_LLM_MODEL", "")
REPLYQA_LLM_WIRE_API = env.str("REPLYQA_LLM_WIRE_API", "") or "chat_completions"
REPLYQA_LLM_OUTPUT_METHOD = env.str("REPLYQA_LLM_OUTPUT_METHOD", "")
REPLYQA_LLM_TIMEOUT = env.float("REPLYQA_LLM_TIMEOUT", 30)
REPLYQA_LLM_MASK_IDENTIFIERS = env.bool("REPLYQA_LLM_MASK_IDENTIFIERS", False)
if REPLYQA_LLM_WIRE_API not in WIRE_APIS:
    raise ImproperlyConfigured(f"REPLYQA_LLM_WIRE_API must be one of {', '.join(WIRE_APIS)}.")
if REPLYQA_LLM_OUTPUT_METHOD not in ("", *OUTPUT_METHODS):
    raise ImproperlyConfigured(f"REPLYQA_LLM_OUTPUT_METHOD must be empty or one of {', '.join(OUTPUT_METHODS)}.")
REPLYQA_WECOM_API_URL = env.str("REPLYQA_WECOM_API_URL", "") or "https://qyapi.weixin.qq.com/cgi-bin/"
REPLYQA_LEASE_SECONDS = env.float("REPLYQA_LEASE_SECONDS", 15)
REPLYQA_WEB_THREADS = env.int("REPLYQA_WEB_THREADS", 256)
REPLYQA_RATE_LIMIT = env.int("REPLYQA_RATE_LIMIT", 12_000)
REPLYQA_METRICS_TOKEN = env.str("REPLYQA_METRICS_TOKEN", "")

SECRET_KEY = env.str("REPLYQA_SECRET_KEY", "") or secret_key_in(REPLYQA_HOME)
SECRET_KEY_FALLBACKS = env.list("REPLYQA_OLD_SECRET_KEYS", default=[])
DEBUG = env.bool("REPLYQA_DEBUG", False)

public_url = urlsplit(REPLYQA_PUBLIC_URL)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("REPLYQA_ALLOWED_HOSTS", default=[])]
if public_url.hostname:
    ALLOWED_HOSTS.append(public_url.hostname)
    CSRF_TRUSTED_ORIGINS = [f"{public_url.scheme}://{public_url.netloc}"]
if public_url.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_REDIRECT_EXEMPT = [r"^(api|v1|channels)/"]  # A redirected POST loses its message.
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    SILENCED_SYSTEM_CHECKS = ["security.W021"]  # HSTS preloading is for a domain's owner to choose.
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.REQUEST_BYTES

INSTALLED_APPS = [
    "replyqa.admin",
    "unfold",
    "unfold.contrib.filters",
    "unfold.contrib.forms",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "django_filters",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "safety",
    "audit",
    "replyqa.core",
    "replyqa.agents",
    "replyqa.knowledge",
    "replyqa.conversations",
    "replyqa.memory",
    "replyqa.delivery",
    "replyqa.tools",
    "replyqa.review",
    "replyqa.pipeline",
    "replyqa.analytics",
    "replyqa.configuration",
    "replyqa.evaluation",
    "replyqa.privacy",
    "replyqa.channels",
    "replyqa.api",
    "replyqa.server",
]
MIDDLEWARE = [
    "replyqa.server.probes.probes",
    "django.middleware.security.SecurityMiddleware",
    "replyqa.server.security.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "replyqa.admin.middleware.user_preferences",
    "replyqa.admin.customer_text.masking_for_analysts",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "replyqa.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # The first is where the wheel has them, the second where a checkout does.
        "DIRS": [next(path for path in (PACKAGE / "templates", PACKAGE.parent / "templates") if path.is_dir())],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["replyqa.admin.templatetags.words"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

database: dict[str, Any] = env.db_url_config(env.str("DATABASE_URL", "") or "sqlite://")
if database["ENGINE"].endswith("sqlite3"):
    database["ENGINE"] = "replyqa.core.sqlite"
    if database["NAME"] == ":memory:":
        database["NAME"] = str(REPLYQA_HOME / "replyqa.sqlite3")
    database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON",
    }
else:
    database.setdefault("OPTIONS", {})["pool"] = {"min_size": 1, "max_size": env.int("REPLYQA_DATABASE_POOL", 10)}
    database["CONN_HEALTH_CHECKS"] = True
DATABASES = {"default": database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "agents.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
# The pair: by address alone one typist locks out an office, and by name alone anyone locks out the crisis desk.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_CALLABLE = "replyqa.server.security.locked_out"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_ENABLE_ADMIN = False
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [PACKAGE / "locale"]
TIME_ZONE = "UTC"
USE_TZ = True

if email_url := env.str("EMAIL_URL", ""):
    vars().update(env.email_url_config(email_url))
REPLYQA_EMAIL_ENABLED = bool(email_url)
DEFAULT_FROM_EMAIL = env.str("REPLYQA_EMAIL_FROM", f"replyqa@{public_url.hostname or 'localhost'}")
EMAIL_TIMEOUT = 15

CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", "") or "memory://localhost/"

# Processes that share a Redis broker share their rate-limit counters through it too.
redis_url = CELERY_BROKER_URL if CELERY_BROKER_URL.startswith(("redis:", "rediss:")) else ""
if cache_url := env.str("CACHE_URL", "") or redis_url:
    timeouts = {"socket_timeout": 0.5, "socket_connect_timeout": 0.5}
    backend = "django.core.cache.backends.redis.RedisCache"
    CACHES = {"default": {"BACKEND": backend, "LOCATION": cache_url, "KEY_PREFIX": "replyqa", "OPTIONS": timeouts}}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "replyqa.core.logs.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # Only ReplyQA's own level can be lowered: libraries log whole requests when they are verbose.
    "loggers": {
        "replyqa": {"level": env.str("REPLYQA_LOG_LEVEL", "").upper() or "WARNING"},
        "django": {"handlers": [], "level": "ERROR"},
        "axes": {"level": "ERROR"},
    },
}
