"""Which addresses a request may reach."""

import asyncio
import socket
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Any

import httpcore2
from django.conf import settings

from replyqa.net.errors import NetError
from replyqa.net.stream import Stream

Address = IPv4Address | IPv6Address

GLOBAL_UNICAST = IPv6Network("2000::/3")
NAT64 = IPv6Network("64:ff9b::/96")
# How long one of a host's addresses may take to connect while others wait their turn.
SECONDS_PER_ADDRESS = 3


@dataclass(frozen=True)
class Policy:
    allow_private: bool = False
    allowed_hosts: tuple[str, ...] = ()  # host names, addresses and networks

    def allows(self, host: str, address: Address) -> bool:
        address = _destination(address)
        return (
            self.allow_private
            or _is_public(address)
            or any(_covers(entry.strip(), host, address) for entry in self.allowed_hosts)
        )


class GuardedBackend(httpcore2.AsyncNetworkBackend):
    """Resolves once and connects to the address it vetted, so a second DNS answer cannot differ from the first.

    TLS is set up by the caller, and checks the certificate against the host's name as usual.
    """

    def __init__(self, policy: Policy) -> None:
        self.policy = policy

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore2.AsyncNetworkStream:
        addresses = await _addresses(host, port)
        if not all(self.policy.allows(host, address) for address in addresses):
            raise NetError(
                f"{host} is a private address. To allow it, add it to REPLYQA_ALLOWED_PRIVATE_HOSTS.", kind="blocked"
            )
        for address in addresses[:-1]:
            with suppress(httpcore2.ConnectError, httpcore2.ConnectTimeout):
                return await connect(str(address), port, SECONDS_PER_ADDRESS)
        return await connect(str(addresses[-1]), port, None)


def is_plainly_refused(host: str) -> bool:
    """Whether the host is private on its face, for an early message. A name is vetted only when it is connected to."""
    try:
        address = ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        return False
    return not Policy(allowed_hosts=tuple(settings.REPLYQA_ALLOWED_PRIVATE_HOSTS)).allows(host, address)


async def resolve(host: str, port: int) -> list[str]:
    # On the loop's executor: uvloop's own look-ups share four threads.
    found = await asyncio.to_thread(socket.getaddrinfo, host, port, type=socket.SOCK_STREAM)
    return [str(entry[4][0]) for entry in found]


async def connect(address: str, port: int, timeout: float | None) -> httpcore2.AsyncNetworkStream:
    try:
        async with asyncio.timeout(timeout):
            return (await asyncio.get_running_loop().create_connection(Stream, address, port))[1]
    except TimeoutError:
        raise httpcore2.ConnectTimeout from None
    except OSError as error:
        raise httpcore2.ConnectError(error) from None


async def _addresses(host: str, port: int) -> list[Address]:
    with suppress(ValueError):
        return [ip_address(host)]
    with suppress(OSError, UnicodeError):
        if found := await resolve(host, port):
            return [ip_address(address) for address in dict.fromkeys(found)]
    raise NetError(f"The name {host} could not be resolved.", kind="unreachable")


def _destination(address: Address) -> Address:
    """Several IPv6 forms are only wrappers around an IPv4 address."""
    if isinstance(address, IPv4Address):
        return address
    if address in NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _is_public(address: Address) -> bool:
    return address.is_global and not address.is_multicast and (address.version == 4 or address in GLOBAL_UNICAST)


def _covers(entry: str, host: str, address: Address) -> bool:
    try:
        return address in ip_network(entry, strict=False)
    except ValueError:
        return entry.lower().rstrip(".") == host.lower().rstrip(".")
