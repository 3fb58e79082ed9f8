from typing import Literal

Kind = Literal["invalid", "blocked", "unreachable", "tls", "timeout", "broken", "too_large"]


class NetError(Exception):
    """No usable response came. The message names the host at most: paths, queries and headers hold tokens.

    `permanent` means that sending the same request again cannot help. `may_have_arrived` means that the other side
    may have acted on it.
    """

    def __init__(self, message: str, *, kind: Kind = "broken", may_have_arrived: bool = False) -> None:
        super().__init__(message)
        self.kind = kind
        self.permanent = kind in {"invalid", "blocked", "too_large"}
        self.may_have_arrived = may_have_arrived


class Cancelled(Exception):
    """The caller withdrew the request, and its connection was closed."""
