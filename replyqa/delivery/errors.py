"""Why a text may not go, or did not."""

from django.utils.translation import gettext, gettext_noop

from replyqa.core.errors import ServiceError

DETAIL_CHARACTERS = 300


class BoundaryRefused(ServiceError):
    def __init__(self, boundary: str, message: str) -> None:
        super().__init__("send_boundary", message, details={"boundary": boundary})


class SendError(Exception):
    """The one error that an adapter raises.

    `cause` is stored in English and translated for whoever reads it, so mark it with `gettext_noop`. `detail` is a
    status or a code. Neither may quote a URL or a response, where tokens and customers' words turn up.
    """

    def __init__(
        self,
        cause: str,
        detail: str = "",
        *,
        permanent: bool = False,
        may_have_arrived: bool = False,
        retry_after: float = 0,
        most_attempts: int | None = None,
    ) -> None:
        super().__init__(cause, detail)
        self.cause = cause
        self.detail = detail[:DETAIL_CHARACTERS]
        self.permanent = permanent
        self.may_have_arrived = may_have_arrived
        self.retry_after = retry_after
        self.most_attempts = most_attempts

    @property
    def why(self) -> str:
        return explained(self.cause, self.detail)


def secrets_unreadable() -> SendError:
    return SendError(
        gettext_noop("A stored secret was saved under another secret key. Enter it again."), permanent=True
    )


def explained(cause: str, detail: str) -> str:
    """A stored cause in the reader's language."""
    if not cause:
        return ""
    return f"{gettext(cause)} ({detail})" if detail else gettext(cause)
