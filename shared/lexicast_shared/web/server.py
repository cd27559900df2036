"""Serves an application until SIGTERM or Ctrl-C, then lets its requests finish."""

import asyncio
import gc
import resource
import signal
import socket
from contextlib import suppress

import uvicorn
from fastapi import FastAPI

from lexicast_shared.errors import SetupError
from lexicast_shared.pacing import listening, set_turns
from lexicast_shared.web.acceptor import Acceptor

_OPEN_FILES = 65_536


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise SetupError(f"cannot listen on {host}:{port}: {error.strerror}") from error


def address_of(listener: socket.socket) -> str:
    """The URL at which this machine reaches the listener."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


async def serve(app: FastAPI, listener: socket.socket, drain_seconds: int = 0) -> None:
    """For `drain_seconds` after the signal it still serves, but is not ready, and each reply closes
    its connection. A balancer leaves open connections where they are, so only that moves them.
    """
    config = uvicorn.Config(
        app,
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_keep_alive=75,  # longer than a load balancer's usual 60, so that it closes first
        limit_connection_max_age=60,  # or a new replica would get nothing from busy clients
        timeout_lame_duck=drain_seconds,
        timeout_graceful_shutdown=15,
    )
    server = _Server(config)
    app.state.is_stopping = lambda: server.should_exit
    # uvicorn raises the signal again once it has stopped, which would cut our own stop short.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, server.handle_exit)
    set_turns(for_bulk=False)
    listening.set()
    gc.freeze()  # so that no pause goes to scanning the libraries
    allow_many_connections()
    await server.serve([listener])


class _Server(uvicorn.Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([])
        self.servers += [Acceptor(each, self._protocol) for each in sockets or ()]  # type: ignore[misc]

    def _protocol(self) -> asyncio.Protocol:
        return self.config.http_protocol_class(  # type: ignore[call-arg]
            config=self.config, server_state=self.server_state, app_state={}
        )


def allow_many_connections() -> None:
    """A shell's usual limit of 1,024 open files is less than a school."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
