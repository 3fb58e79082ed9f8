# ReplyQA on PostgreSQL and Redis. Put REPLYQA_SECRET_KEY, POSTGRES_PASSWORD and any other settings in .env.
x-replyqa: &replyqa
  build: .
  env_file: .env
  environment:
    REPLYQA_SECRET_KEY: ${REPLYQA_SECRET_KEY:?}
    DATABASE_URL: postgres://replyqa:${POSTGRES_PASSWORD:?}@postgres/replyqa
    CELERY_BROKER_URL: redis://redis/0
  init: true
  restart: unless-stopped
  depends_on:
    setup: { condition: service_completed_successfully }
    redis: { condition: service_started }

services:
  setup:
    <<: *replyqa
    command: setup
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }
  web:
    <<: *replyqa
    command: web --host 0.0.0.0 --processes 2
    ports: ["127.0.0.1:8000:8000"]
    stop_grace_period: 15s
  worker:
    <<: *replyqa
    command: worker
  beat:
    <<: *replyqa
    command: beat
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: replyqa
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U replyqa
      interval: 2s
      retries: 30
  redis:
    image: redis:7
    restart: unless-stopped
    command: ["redis-server", "--save", ""]  # It holds only wake-ups and rate counts.

volumes:
  postgres:
