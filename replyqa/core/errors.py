"""Errors that a service raises for its caller to show. The API and the admin present them alike."""

from typing import Any


class ServiceError(Exception):
    """The request was understood and refused. `code` is stable; `message` is for people."""

    status = 422

    def __init__(self, code: str, message: str, *, field: str | None = None, details: Any = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.field = field
        self.details = details


class InvalidInput(ServiceError):
    status = 400

    def __init__(self, message: str, *, field: str | None = None, code: str = "invalid") -> None:
        super().__init__(code, message, field=field)


class NotFound(ServiceError):
    status = 404

    def __init__(self, message: str) -> None:
        super().__init__("not_found", message)


class Conflict(ServiceError):
    """Somebody else got there first."""

    status = 409
