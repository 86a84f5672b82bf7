"""A private Prefect server. It prints its port, and stops when its standard input closes.

The pipe closes however the parent ends, so even `kill -9` leaves no server behind.
"""

import gc
import os
import socket
import sys
import threading


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError:
        return socket.create_server(("127.0.0.1", 0))


def main() -> None:
    listener = _listen(int(sys.argv[1]))
    # asyncio sets this only on its own sockets. Without it, each answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    port = listener.getsockname()[1]
    print(port, flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    os.environ["PREFECT_API_URL"] = f"http://127.0.0.1:{port}/api"
    os.environ["PREFECT_UI_API_URL"] = "/api"
    os.environ["PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS"] = f"http://127.0.0.1:{port}"

    # Imports make many objects and no garbage.
    gc.set_threshold(500_000)
    import uvicorn
    from prefect.server.api.server import create_app

    server = uvicorn.Server(uvicorn.Config(create_app(final=True), log_level="warning", timeout_graceful_shutdown=3))

    def stop_with_parent() -> None:
        sys.stdin.read()
        server.should_exit = True
        deadline = threading.Timer(15, os._exit, [1])
        deadline.daemon = True
        deadline.start()

    threading.Thread(target=stop_with_parent, daemon=True).start()
    server.run(sockets=[listener])
    # Otherwise Python spends a second collecting what the system is about to free.
    gc.freeze()


if __name__ == "__main__":
    main()
