from concurrent.futures import Future

from rest_framework.request import Request


def caller_gone(request: Request) -> Future[None]:
    """Resolves when the client disconnects. Under a server that can't tell, it never does."""
    return request.META.get("asgi.scope", {}).get("caller_gone") or Future()
