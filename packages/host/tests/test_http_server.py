import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import httpx2
import pytest
from mcp import Client, types
from mcp.client.streamable_http import streamable_http_client

TOKENS = {"laptop": "the-token-of-the-laptop", "phone": "the-token-of-the-phone"}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")


def test_a_token_is_required_and_the_request_is_checked(serve_http, modern_call):
    server = serve_http("time")
    token = server.said.split()[1]

    def status(**options):
        return modern_call(server.url, "time_now", **{"token": token, **options}).status_code

    assert server.url.startswith("http://127.0.0.1:")
    assert httpx.get(server.url.replace("/mcp", "/health")).json() == {"status": "ok"}
    assert [status(), status(token=None), status(token=token[:-1])] == [200, 401, 401]
    assert [status(Host="other.example"), status(Origin="https://other.example")] == [421, 403]
    assert status(arguments={"zone": "x" * 8_000_000}) == 413


def test_each_named_token_is_its_own_caller(pegboard, serve_http, modern_call):
    pegboard.configure(callers=TOKENS, rate_limits={"*": "1/hour"})
    server = serve_http("time")
    order = [TOKENS["laptop"], TOKENS["laptop"], TOKENS["phone"]]

    results = [modern_call(server.url, "time_now", token=token).json()["result"] for token in order]

    assert [result["isError"] for result in results] == [False, True, False]
    callers = [line["caller"] for line in pegboard.json("log")]
    assert callers == ["token:laptop", "token:laptop", "token:phone"]
    assert "Token:" not in server.said


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_the_official_client_approves_a_write(pegboard, serve_http, run, mode):
    pegboard.env["PEGBOARD_TOKEN"] = TOKENS["laptop"]
    server = serve_http("files", "--root", ".")

    async def person(context, params):
        return types.ElicitResult(action="accept")

    async def session():
        async with httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {TOKENS['laptop']}"}
        ) as http:
            transport = streamable_http_client(server.url, http_client=http)
            async with Client(transport, mode=mode, elicitation_callback=person) as client:
                await client.call_tool("files_write", {"path": "a.txt", "content": "x"})

    run(session())
    assert (pegboard.folder / "a.txt").read_text() == "x"


@posix_only
@pytest.mark.parametrize("workers", [1, 2])
def test_a_call_under_way_finishes_before_shutdown(pegboard, serve_http, modern_call, workers):
    code = """
        import signal
        plugin = Plugin("demo")
        @plugin.tool
        async def demo_stop(pid: int) -> str:
            os.kill(pid, signal.SIGTERM)
            await asyncio.sleep(1)
            return "finished"
    """
    folder = pegboard.project("demo", code, build=False)
    server = serve_http("--from", folder, "--no-auth", "--workers", workers)
    assert "finished" in modern_call(server.url, "demo_stop", {"pid": server.pid}).text
    assert server.wait(20) == 0


@posix_only
def test_workers_share_one_limit(pegboard, serve_http, modern_call):
    code = 'plugin = Plugin("demo")\nplugin.tool(name="demo_pid")(lambda: os.getpid())'
    folder = pegboard.project("demo", code, build=False)
    server = serve_http("--from", folder, "--no-auth", "--workers", "2")

    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: modern_call(server.url, "demo_pid"), range(100)))
    server.send_signal(signal.SIGTERM)

    assert sum(not reply.json()["result"]["isError"] for reply in replies) == 60
    assert server.wait(20) == 0
