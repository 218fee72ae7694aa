"""Servers on loopback for a test to talk to."""

from __future__ import annotations

import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import httpx


class Servers:
    """Starts servers, and stops them when the test module ends."""

    def __init__(self) -> None:
        self._stack = ExitStack()

    def free_port(self) -> int:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            return int(probe.getsockname()[1])

    def folder(self, owner: str | None = None) -> Path:
        """An empty folder. As root, `owner` is for a server that will run as that user."""
        path = Path(self._stack.enter_context(tempfile.TemporaryDirectory()))
        path.chmod(0o755)
        if owner and _is_root():
            shutil.chown(path, owner)
        return path

    def program(self, name: str) -> str:
        """The path of a program. A missing one fails the test instead of skipping it."""
        path = shutil.which(name)
        assert path, f"{name} is not on PATH. `nox -s integration` installs it."
        return path

    def run(self, command: Sequence[Any], *, user: str | None = None) -> str:
        """Run a set-up command to its end. `user` applies only when the tests run as root."""
        done = subprocess.run(
            self._command(command, user),
            user=user if _is_root() else None,
            capture_output=True,
            cwd="/",
        )
        assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
        return done.stdout.decode()

    def start(
        self,
        command: Sequence[Any],
        port: int,
        *,
        env: Mapping[str, str] | None = None,
        user: str | None = None,
        cwd: Path | None = None,
    ) -> subprocess.Popen[bytes]:
        """Start a program, and wait until it listens on `port` of 127.0.0.1."""
        folder = self.folder(user)
        with (folder / "output.log").open("wb") as output:
            process = subprocess.Popen(
                self._command(command, user),
                cwd=cwd or folder,
                env={**os.environ, **(env or {})},
                user=user if _is_root() else None,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self._stack.callback(_stop, process)
        give_up = time.monotonic() + 90
        while process.poll() is None and time.monotonic() < give_up:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
                return process
            time.sleep(0.05)
        said = (folder / "output.log").read_text(errors="replace")[-3000:]
        raise AssertionError(f"{command[0]} did not start:\n{said}")

    def http(self, answer: Callable[[httpx.Request], httpx.Response | None]) -> str:
        """Serve HTTP from a function, and return the address. None drops the connection."""
        from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

        import httpx

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def respond(self) -> None:
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                url = self.path if "://" in self.path else address + self.path
                request = httpx.Request(
                    self.command, url, headers=self.headers.items(), content=body
                )
                if (response := answer(request)) is None:
                    self.close_connection = True
                    return
                assert isinstance(response.stream, httpx.SyncByteStream)
                content = b"".join(response.stream)
                response.headers["content-length"] = str(len(content))
                with suppress(ConnectionError):
                    self.send_response(response.status_code)
                    for name, value in response.headers.multi_items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(content if self.command != "HEAD" else b"")

            do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = respond

            def log_message(self, format: str, *args: Any) -> None:
                """Stay quiet."""

        class Server(ThreadingHTTPServer):
            request_queue_size = 256

        server = self._stack.enter_context(Server(("127.0.0.1", 0), Handler))
        address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        self._stack.callback(server.shutdown)
        return address

    def close(self) -> None:
        self._stack.close()

    def _command(self, command: Sequence[Any], user: str | None) -> list[str]:
        program = self.program(str(command[0]))
        # Another user may not be able to enter the folder that holds a link to the program.
        return [os.path.realpath(program) if user else program, *map(str, command[1:])]


def _is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(5)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
