"""Who may talk to the server: its own page, in the hands of the user who started it."""

import os
import secrets
import socket
import sys
from pathlib import Path

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
_NAMES = (LOOPBACK, "localhost")
_SOCKETS = Path("/proc/net/tcp")
_ESTABLISHED = "01"
_HEADERS = {
    # Vega styles its tooltips inline. Scripts come from this server alone, and nothing is evaluated.
    "content-security-policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


class Guard:
    """The page itself holds no data, so only `/api/` asks who is calling.

    The token travels in a header. A cookie would go to every port of the machine, other users' too.
    """

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._authorization = app, f"Bearer {token}".encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = "no-store" if scope["path"].startswith("/api/") else "no-cache"
                MutableHeaders(scope=message).update({**_HEADERS, "cache-control": caching})
            await send(message)

        refusal = self._refusal(scope)
        answer = JSONResponse({"error": refusal}, 403) if refusal else self._app
        return await answer(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        # Any port will do, since a tunnel may change it.
        if host.partition(":")[0] not in _NAMES:
            return f"The explorer answers only at {' and '.join(_NAMES)}."
        if headers.get("origin") not in (None, f"http://{host}"):
            return "The explorer answers only its own page."
        if not scope["path"].startswith("/api/"):
            return None
        if secrets.compare_digest(headers.get("authorization", "").encode(), self._authorization):
            return None
        if same_user(scope["client"], scope["server"]):
            return None
        return "Open the whole link that `standout explore` printed: it holds the key to this explorer."


def knows_users() -> bool:
    """Whether the system says who owns a connection, so that the user needs no token."""
    return _SOCKETS.exists()


def same_user(client: tuple[str, int], server: tuple[str, int]) -> bool:
    """Whether the client's end of a connection belongs to the user who runs this process."""
    if not knows_users():
        return False
    # A socket that has been closed is listed as root's, whoever opened it, so it must still be open.
    wanted = f"{_as_listed(*client)} {_as_listed(*server)} {_ESTABLISHED} "
    return any(
        wanted in line and int(line.split()[7]) == os.geteuid() for line in _SOCKETS.read_text().splitlines()
    )


def _as_listed(host: str, port: int) -> str:
    return f"{int.from_bytes(socket.inet_aton(host), sys.byteorder):08X}:{port:04X}"
