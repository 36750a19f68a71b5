"""Listen on loopback, and open the page."""

import contextlib
import os
import secrets
import signal
import socket
import threading
import webbrowser
from collections.abc import Callable
from importlib import import_module

import uvicorn

from standout.errors import InputError, whole_number
from standout.explorer.app import create_app
from standout.explorer.guard import LOOPBACK, knows_users
from standout.explorer.uploads import UPLOAD_LIMIT
from standout.explorer.workspace import Workspace
from standout.present.embedding import can_draw, vega_bundle


class Explorer:
    """A server whose port is open from the start, and which answers once it runs. Port 0 is any free one."""

    def __init__(self, workspace: Workspace, port: int = 0, upload_limit: int = UPLOAD_LIMIT) -> None:
        try:
            self._socket = socket.create_server((LOOPBACK, whole_number("port", port, 0, 65535)))
        except OSError as error:
            reason = os.strerror(error.errno or 0)
            raise InputError(f"Cannot listen on port {port}: {reason}. Choose another with --port.") from None
        # Connections inherit this. Without it, every answer's body waits 40 ms behind its headers.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        token = secrets.token_urlsafe(24)
        self.address = f"http://{LOOPBACK}:{self._socket.getsockname()[1]}/"
        self.link = f"{self.address}#token={token}"
        self._server = uvicorn.Server(
            uvicorn.Config(
                create_app(workspace, token, upload_limit),
                log_level="warning",
                proxy_headers=False,  # The guard must see the real peer.
                ws="none",
                timeout_graceful_shutdown=1,
            )
        )

    def run(self, browser: bool = False) -> None:
        """Serve until Ctrl-C or `stop`."""
        if browser:
            # Other users can read a browser's command line, so the token stays off it where it can.
            _in_background(lambda: webbrowser.open(self.address if knows_users() else self.link))
        if threading.current_thread() is threading.main_thread():
            self._stop_with_terminal()
        _in_background(_ready_charts)
        with contextlib.closing(self._socket):
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True

    def _stop_with_terminal(self) -> None:
        """Closing the terminal should remove the uploads, as Ctrl-C does."""
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
            signal.signal(signal.SIGHUP, lambda *_: self.stop())


def _in_background(work: Callable[[], object]) -> None:
    threading.Thread(target=work, daemon=True).start()


def _ready_charts() -> None:
    import_module("altair")
    if can_draw():
        vega_bundle()
