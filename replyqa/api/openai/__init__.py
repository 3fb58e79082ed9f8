"""The routes under /v1/, for any OpenAI client."""
