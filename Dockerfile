FROM python:3.12-slim AS build
WORKDIR /source
RUN pip install --no-cache-dir uv
COPY . .
RUN UV_PROJECT_ENVIRONMENT=/opt/replyqa uv sync --locked --all-extras --no-dev --no-editable --compile-bytecode

FROM python:3.12-slim
COPY --from=build /opt/replyqa /opt/replyqa
RUN useradd --system --uid 10001 replyqa && install -d -m 700 -o replyqa /data
USER replyqa
ENV PATH=/opt/replyqa/bin:$PATH REPLYQA_HOME=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["replyqa"]
CMD ["start", "--host", "0.0.0.0"]
