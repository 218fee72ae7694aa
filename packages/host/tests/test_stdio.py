import asyncio
import json
import os
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters, types

REVISIONS = ["2025-11-25", "2026-07-28"]
EDIT = ("files_edit", {"path": "a.txt", "old": "one", "new": "two"})
RUDE = """
    import subprocess, threading
    print("at import")
    plugin, both = Plugin("rude", processes=True), threading.Barrier(3, timeout=20)

    @plugin.tool(effect="read")
    async def rude_noise(ctx) -> list[str]:
        print("in a call", flush=True)
        os.write(1, b"raw")
        subprocess.run([sys.executable, "-c", "import sys; print(sys.stdin.read(), 'child')"])
        await ctx.progress(1, 2, "half")
        return [sys.stdin.read()]

    @plugin.tool(effect="read")
    def rude_meet() -> int:
        return both.wait()

    @plugin.tool(effect="read")
    async def rude_sleep(ctx, marker: str) -> None:
        try:
            await ctx.progress(0)
            await asyncio.sleep(20)
        finally:
            open(marker, "w").close()

    @plugin.tool(effect="read")
    def rude_stuck() -> None:
        time.sleep(600)

    @plugin.tool(effect="read")
    def rude_picture() -> list[Media]:
        return [Media(b"png", "image/png"), Media(b"mp3", "audio/mpeg")]

    @plugin.tool(effect="read")
    def rude_many() -> list[int]:
        return list(range(100_000))
"""


@pytest.fixture
def connect(pegboard):
    def client(revision, *words, **options):
        command, *arguments = [*pegboard.command, "serve", *map(str, words)]
        server = StdioServerParameters(command=command, args=arguments, env=pegboard.env)
        return Client(server, mode="legacy" if revision < "2026" else revision, **options)

    return client


@pytest.fixture
def rude(pegboard):
    return ("--from", pegboard.project("rude", RUDE, build=False))


@pytest.mark.parametrize("revision", REVISIONS)
def test_listing_approval_and_a_forecast(pegboard, connect, run, weather_service, revision):
    (note := pegboard.folder / "a.txt").write_text("one")
    pegboard.configure(plugins={"weather": {"base_url": weather_service.url}})
    questions, answers = [], ["decline", "cancel", "accept"]

    async def person(context, params):
        questions.append(params.message)
        return types.ElicitResult(action=answers.pop(0))

    async def session():
        words = ("files", "weather", "telegram", "--root", pegboard.folder)
        async with connect(revision, *words, elicitation_callback=person) as client:
            assert client.protocol_version == revision
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert "telegram_send" not in tools
            assert (
                tools["files_edit"].title,
                tools["files_edit"].annotations.destructive_hint,
            ) == ("Edit a file", True)
            assert tools["weather_forecast"].annotations.read_only_hint

            for refusal in ("PermissionDenied", "ApprovalRequired"):
                assert (await client.call_tool(*EDIT)).content[0].text.startswith(refusal)
                assert note.read_text() == "one"
            assert not (await client.call_tool(*EDIT)).is_error
            return await client.call_tool("weather_forecast", {"location": "48, 2", "days": "2"})

    forecast = run(session())

    assert note.read_text() == "two"
    assert len(questions) == 3
    assert '"new": "two"' in questions[0]
    assert [day["high"] for day in forecast.structured_content["days"]] == [24, 24]


@pytest.mark.parametrize("revision", REVISIONS)
def test_a_client_that_cannot_ask_is_told_the_command(pegboard, connect, run, revision):
    (note := pegboard.folder / "a.txt").write_text("one")

    async def session():
        async with connect(revision, "files", "--root", pegboard.folder) as client:
            refusal = (await client.call_tool(*EDIT)).content[0].text
            assert note.read_text() == "one"
            pegboard("approve", refusal.partition("pegboard approve ")[2][:10])
            await client.call_tool(*EDIT)

    run(session())
    assert note.read_text() == "two"


@pytest.mark.parametrize("revision", REVISIONS)
def test_noise_threads_progress_cancellation_and_media(pegboard, connect, run, rude, revision):
    steps, marker = asyncio.Queue(), pegboard.folder / "cleaned"

    async def progress(*step):
        steps.put_nowait(step)

    async def session():
        async with connect(revision, *rude) as client:
            noise = await client.call_tool("rude_noise", progress_callback=progress)
            assert (noise.structured_content, await steps.get()) == (
                {"result": [""]},
                (1, 2, "half"),
            )

            # The three can end only if they run at once, and the listing comes between them.
            waiting = [asyncio.ensure_future(client.call_tool("rude_meet")) for _ in range(2)]
            await asyncio.sleep(0.2)
            assert len((await client.list_tools(cache_mode="bypass")).tools) == 6
            met = await asyncio.gather(*waiting, client.call_tool("rude_meet"))
            assert sorted(result.structured_content["result"] for result in met) == [0, 1, 2]

            arguments = {"marker": str(marker)}
            slow = asyncio.ensure_future(
                client.call_tool("rude_sleep", arguments, progress_callback=progress)
            )
            await steps.get()
            slow.cancel()
            async with asyncio.timeout(10):
                while not marker.exists():
                    await asyncio.sleep(0.02)

            media = (await client.call_tool("rude_picture")).content
            assert [(item.type, item.data) for item in media[1:]] == [
                ("image", "cG5n"),
                ("audio", "bXAz"),
            ]
            many = await client.call_tool("rude_many")
            assert len(json.dumps(many.structured_content, separators=(",", ":"))) < 40_000

    run(session())


def lines(*requests):
    hello = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    messages = [
        {"jsonrpc": "2.0", "id": id, "method": method, "params": params}
        for id, (method, params) in enumerate([("initialize", hello), *requests])
    ]
    return b"".join(
        json.dumps(message, ensure_ascii=False).encode() + b"\r\n" for message in messages
    )


def call(name, **arguments):
    return "tools/call", {"name": name, "arguments": arguments}


def replies(output):
    return {reply["id"]: reply for reply in map(json.loads, output.splitlines())}


def test_a_large_unicode_argument_from_a_file_under_an_ascii_locale(pegboard, spawn):
    pegboard.env |= {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    pegboard.configure(tools={"files_write": "allow"})
    text, script = "Łódź 東京 🌧\n" * 260_000, pegboard.folder / "requests"
    script.write_bytes(lines(call("files_write", path="big.txt", content=text)))
    with script.open("rb") as requests:
        output, _ = spawn("serve", "files", "--root", ".", stdin=requests).communicate(timeout=60)
    assert not replies(output)[1]["result"]["isError"]
    assert (pegboard.folder / "big.txt").read_bytes() == text.encode()


def test_bad_lines_are_answered_and_the_next_is_served(spawn):
    huge = b'{"jsonrpc":"2.0","id":"huge","method":"ping","params":"' + b"x" * 33_000_000 + b'"}\n'
    deep = b'{"jsonrpc":"2.0","id":"deep","method":"ping","params":' + b"[" * 9999 + b"\n"
    output, _ = spawn("serve", "time").communicate(
        b"junk\n" + huge + deep + lines(("ping", {})), 60
    )
    answers = replies(output)
    assert "over 32 MB" in answers["huge"]["error"]["message"]
    assert [("error" in answers[id]) for id in (None, "deep", 1)] == [True, True, False]


def test_listing_imports_no_plugin(pegboard, spawn):
    pegboard.env["PYTHONVERBOSE"] = "1"
    output, log = spawn("serve", "--expose", "all").communicate(lines(("tools/list", {})), 60)
    imported = {
        line.split("'")[1].split(".")[0]
        for line in log.decode().splitlines()
        if line.startswith("import 'pegboard_")
    }
    assert len(replies(output)[1]["result"]["tools"]) > 15
    assert imported == {"pegboard_host"}


def test_the_server_exits_when_stdin_closes_even_with_a_stuck_tool(spawn, rude):
    server = spawn("serve", *rude)
    server.communicate(lines(call("rude_stuck")), timeout=30)
    assert server.returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="follows /proc")
def test_the_server_exits_when_the_client_dies_behind_a_launcher(pegboard):
    """The launcher keeps both pipes open, as one that inherits the client's ends does."""
    client = f"""
import os, subprocess, sys
(their_in, our_out), (our_in, their_out) = os.pipe(), os.pipe()
launcher = ["sh", "-c", '"$@"; echo exited >&2', "sh", *{pegboard.command!r}, "serve", "time"]
subprocess.Popen(launcher, stdin=their_in, stdout=their_out, pass_fds=[our_out, our_in])
os.write(our_out, {lines()!r})
os.read(our_in, 9999)
"""
    done = subprocess.run(
        [sys.executable, "-c", client], env=os.environ, capture_output=True, timeout=30
    )
    assert done.stderr.endswith(b"exited\n")
