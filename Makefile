PYTHON ?= python3
BIN := .venv/bin
CATALOGUE := replyqa/locale/zh_Hans/LC_MESSAGES/django
UV := $(or $(shell command -v uv),.uv/bin/uv)
# Tests start many processes, and each would compile every library again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install run test test-postgres lint messages smoke-model snapshot-api

install: | $(UV)
	$(UV) sync --locked --all-extras --quiet

.uv/bin/uv:
	$(PYTHON) -m venv .uv
	.uv/bin/pip install --quiet uv

run: install
	$(BIN)/replyqa start --demo

test: install
	$(BIN)/pytest -n auto -q

# The same tests on a throwaway PostgreSQL server, and those that need Redis and several processes.
test-postgres: install
	pg_virtualenv -t -o fsync=off env TEST_DATABASE_URL=postgres:///postgres $(BIN)/pytest -n auto -q

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings

# Runs whole turns against the endpoint in REPLYQA_LLM_BASE_URL, _API_KEY and _MODEL.
smoke-model: install
	$(BIN)/python -m benchmarks.smoke_model

# Records additions to the API, but only once nothing already recorded is broken.
snapshot-api: install
	$(BIN)/pytest -q tests/compatibility/test_schema.py
	$(BIN)/python manage.py spectacular --settings tests.settings --format openapi-json --file tests/compatibility/openapi.json

# Adds new strings to the Chinese catalogue and compiles it. Commit both files: installing then needs no gettext.
messages: install
	$(BIN)/python manage.py makemessages --settings tests.settings -l zh_Hans --no-location --no-wrap --no-obsolete
	msgfmt --check --statistics -o $(CATALOGUE).mo $(CATALOGUE).po
