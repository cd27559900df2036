"""Serves an application until SIGTERM or Ctrl-C, then lets its requests finish."""

import gc
import signal
import socket
import sys

import uvicorn
from starlette.types import ASGIApp

from lexicast_shared.errors import SetupError

_ACCEPTED_IN_A_TURN = 16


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


async def serve(app: ASGIApp, listener: socket.socket) -> None:
    config = uvicorn.Config(
        app,
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_keep_alive=75,  # longer than a load balancer's usual 60, so that it closes first
        timeout_graceful_shutdown=15,
    )
    server = uvicorn.Server(config)
    # uvicorn raises the signal again once it has stopped, which would cut our own stop short.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, server.handle_exit)
    # A request gives up the interpreter at each read and write. With the default of 5 ms, it would
    # wait that long each time for a busy consumer to hand it back.
    sys.setswitchinterval(0.0005)
    gc.freeze()  # so that no pause goes to scanning the libraries
    # The loop accepts one connection a turn on each socket, and a busy turn is long: with a single
    # socket, the last of a burst of 64 would wait for seconds.
    await server.serve([listener, *(listener.dup() for _ in range(_ACCEPTED_IN_A_TURN - 1))])
