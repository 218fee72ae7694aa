import json
import os
import shutil
import subprocess
from pathlib import Path

import httpx
import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def sh():
    """Runs a command outside this environment, and returns what it printed."""

    def run(*command, cwd, status=0, **variables):
        env = {
            n: v
            for n, v in os.environ.items()
            if n not in ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")
        }
        words = list(map(str, command))
        env |= {name: str(value) for name, value in variables.items()}
        done = subprocess.run(
            words, cwd=cwd, env=env, capture_output=True, text=True, stdin=subprocess.DEVNULL
        )
        assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout + done.stderr * bool(status)

    return run


@pytest.fixture(scope="module")
def clone(tmp_path_factory, sh):
    """A git repository that holds this checkout as it is now."""
    folder = tmp_path_factory.mktemp("clone")
    for name in sh("git", "ls-files", "-coz", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for step in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Copy"]):
        sh("git", *step, cwd=folder)
    return folder


@pytest.fixture
def everything_ready(pegboard_home):
    """A config under which every shipped tool is offered. Nothing is ever called with it."""
    import tomlkit

    from pegboard import Board

    board, kinds = Board(config={}), {"object": {"a": "unused"}, "array": ["unused"]}
    settings = {
        account.name: {
            s.name: kinds.get(s.schema.get("type"), "unused") for s in account.settings.missing()
        }
        for account in board.accounts
    }
    optional = {entry.spec.name: "ask" for entry in board.entries if entry.spec.optional}
    (pegboard_home / "config.toml").write_text(
        tomlkit.dumps({"plugins": settings, "tools": optional})
    )
    ready = Board()
    assert len(ready.tools) == len(board.entries)
    return ready


@pytest.fixture(scope="module")
def browser(servers):
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    only_here = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        program = servers.program("chromium")
        yield (
            chromium := playwright.chromium.launch(
                executable_path=program, args=[*quiet, only_here]
            )
        )
        chromium.close()


@pytest.fixture
def scripted_model(servers):
    """A chat-completions server that makes these tool calls, then repeats the last answer."""

    def start(*calls):
        def answer(request):
            body = json.loads(request.content)
            answers = [
                message["content"] for message in body["messages"] if message["role"] == "tool"
            ]
            if len(answers) < len(calls):
                name, arguments = calls[len(answers)]
                function = {"name": name, "arguments": json.dumps(arguments)}
                call = {
                    "index": 0,
                    "id": f"call{len(answers)}",
                    "type": "function",
                    "function": function,
                }
                message, reason = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
            else:
                message, reason = {"role": "assistant", "content": str(answers[-1])}, "stop"
            start.requests.append(body)
            choice = {
                "index": 0,
                "finish_reason": reason,
                "delta" if body.get("stream") else "message": message,
            }
            reply = {
                "id": "r",
                "object": "chat.completion",
                "created": 1,
                "model": "m",
                "choices": [choice],
            }
            if not body.get("stream"):
                return httpx.Response(200, json=reply)
            events = f"data: {json.dumps(reply)}\n\ndata: [DONE]\n\n"
            return httpx.Response(200, text=events, headers={"content-type": "text/event-stream"})

        return f"{servers.http(answer)}/v1"

    start.requests = []
    return start
