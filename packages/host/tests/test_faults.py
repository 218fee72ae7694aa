"""Load, crashes, a full disk and input past the limits."""

import asyncio
import collections
import gc
import json
import os
import random
import subprocess
import sys
import threading
import time
import tomllib
from pathlib import Path

import httpx
import pytest

from pegboard import Board, Context, Plugin
from pegboard.runtime.audit import AuditLog

pytestmark = pytest.mark.integration

SOAK_CALLS = 100_000


def unreliable(received):
    def answer(request):
        number = int(request.url.params["n"])
        if request.method != "GET":
            received[number] += 1
        match number // 100 % 20:
            case 0:
                return time.sleep(1.5)
            case 1:
                return None
            case 2:
                return httpx.Response(429, headers={"Retry-After": "30"})
            case 3:
                return httpx.Response(200, content=b"\xff{garbage")
        return httpx.Response(200, json={"n": number})

    return answer


def soak_plugins(url, release):
    plugin, slow = Plugin("soak", base_url=url, storage="1MB"), Plugin("slow")
    slow.tool(name="slow_wait", timeout=900)(lambda: release.wait())

    @plugin.tool
    async def soak_local(n: int) -> int:
        return n

    @plugin.tool
    async def soak_store(ctx: Context, n: int) -> int:
        await ctx.storage.set(str(n % 500), n)
        return n

    @plugin.tool(timeout=1)
    async def soak_get(ctx: Context, n: int) -> int:
        return (await ctx.http.get("/", params={"n": n})).json()["n"]

    @plugin.tool(timeout=1, effect="write")
    async def soak_put(ctx: Context, n: int) -> int:
        return (await ctx.http.put("/", params={"n": n})).json()["n"]

    return [plugin, slow]


def footprint():
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 10**6, len(os.listdir("/proc/self/fd"))


def test_a_soak_against_an_unreliable_service(servers, run):
    received, outcomes, release = collections.Counter(), collections.Counter(), threading.Event()
    plugins = soak_plugins(servers.http(unreliable(received)), release)
    board = Board(plugins, config={"tools": {"*": "allow"}, "rate_limits": {"*": "none"}})
    mix = ["soak_put"] * 3 + ["soak_get"] * 12 + ["soak_store"] * 10 + ["soak_none"] * 5
    mix += ["soak_local"] * 70

    async def caller(numbers):
        for number in numbers:
            tool = mix[number % 100]
            result = await board.call(tool, {"n": number})
            assert not result.success or result.data == number
            assert not (result.success and tool == "soak_put") or received[number] == 1
            outcomes[result.error.type if result.error else "ok"] += 1
            await asyncio.sleep(0)

    async def soak():
        stuck = [asyncio.ensure_future(board.call("slow_wait")) for _ in range(50)]
        marks = []
        for start in range(0, SOAK_CALLS, SOAK_CALLS // 4):
            numbers = iter(range(start, start + SOAK_CALLS // 4))
            await asyncio.gather(*(caller(numbers) for _ in range(64)))
            await asyncio.sleep(1.6)  # the service, which is in this process, ends its stalls
            marks.append(footprint())
        assert not any(task.done() for task in stuck)
        release.set()
        assert all(result.success for result in await asyncio.gather(*stuck))
        await board.aclose()
        return marks

    marks = run(asyncio.wait_for(soak(), 400))

    print(dict(outcomes), "MB and descriptors:", marks)
    assert outcomes.total() == SOAK_CALLS
    expected = {"ok", "UnknownTool", "Timeout", "OutcomeUnknown", "RateLimitExceeded"}
    assert set(outcomes) == {*expected, "UpstreamError"}
    assert max(received.values()) == 1
    assert marks[-1][0] < marks[0][0] + 20
    assert marks[-1][1] < marks[0][1] + 2 * 64  # both ends of each caller's idle connection


WRITER = """
import itertools, sys
from pegboard import Board, Plugin
from pegboard_host.editing import set_in_config

plugin = Plugin("demo", storage="10MB")

@plugin.tool(effect="write")
async def demo_keep(ctx, n: int) -> list:
    before = await ctx.storage.get("n", [n])
    await ctx.storage.set("n", [n] * 20_000)
    return sorted(set(before))

config = {"tools": {"*": "allow"}, "rate_limits": {"*": "none"}}
board = Board([plugin, "files"], config=config, roots=["."])

def step(n):
    edit = {"path": "big.txt", "old": f"<{n}>", "new": f"<{n + 1}>"}
    results = [board.call_sync("files_edit", edit), board.call_sync("demo_keep", {"n": n})]
    assert not results[1].success or len(results[1].data) == 1, "storage was torn"
    try:
        set_in_config(None, ["wallets", f"w{n % 50}"], str(n))
    except OSError:
        pass
    return results

def current():
    return int(open("big.txt").read().partition("<")[2].partition(">")[0])
"""
FILLER = "line\n" * 40_000


def test_a_kill_at_any_moment_leaves_whole_files_and_audited_writes(pegboard):
    (file := pegboard.folder / "big.txt").write_text(f"{FILLER}<0>{FILLER}")
    loop = "for n in itertools.count(current()):\n    [r.unwrap() for r in step(n)]\n    print(n)"
    chance = random.Random(1)
    for _ in range(25):
        command = [sys.executable, "-u", "-c", WRITER + loop]
        with subprocess.Popen(command, cwd=pegboard.folder, stdout=subprocess.PIPE) as process:
            assert process.stdout.readline()
            time.sleep(chance.uniform(0, 0.1))
            assert process.poll() is None
            process.kill()

        before, number, after = file.read_text().replace(">", "<").split("<")
        assert before == after == FILLER
        assert tomllib.loads((pegboard.home / "config.toml").read_text())["wallets"]
        logged = {line["arguments"].get("new") for line in AuditLog(pegboard.home).calls()}
        assert logged >= {f"<{n + 1}>" for n in range(int(number))}


FULL_DISK = """
import contextlib, json, os, tomllib

open("big.txt", "w").write("line" * 20_000 + "<0>")
[result.unwrap() for result in step(0)]
with contextlib.suppress(OSError), open("filler", "wb", 0) as filler:
    while True:
        filler.write(b"0" * 4096)
refusals = {result.content for _ in range(30) for result in step(1)}
assert open("big.txt").read() == "line" * 20_000 + "<1>"
assert tomllib.load(open("home/config.toml", "rb"))["wallets"] == {"w0": "0"}
os.remove("filler")
edit, keep = step(1)
assert edit.success and keep.data == [0], (edit, keep)
print(json.dumps(sorted(refusals)))
"""


def test_a_full_disk_refuses_writes_and_loses_nothing(pegboard, servers):
    disk = str(pegboard.folder)
    small = ["--dev-bind", "/", "/", "--size", "2000000", "--tmpfs", disk, "--chdir", disk]
    home = ["--setenv", "PEGBOARD_HOME", f"{disk}/home"]
    said = servers.run(["bwrap", *small, *home, sys.executable, "-c", WRITER + FULL_DISK])
    assert all("disk" in refusal for refusal in json.loads(said))


PAST_THE_LIMITS = """
import gzip, httpx, os, resource, time
from pegboard import Board, Plugin

plugin = Plugin("demo", base_url="https://a.example")
bomb = gzip.compress(gzip.compress(b"0" * 50_000_000, 1))

class Endless(httpx.AsyncByteStream):
    async def __aiter__(self):
        while True:
            yield b"0" * 100_000

def answer(request):
    if request.url.path == "/endless":
        return httpx.Response(200, stream=Endless())
    packed = {"content-encoding": "gzip, gzip"}
    return httpx.Response(200, headers=packed, stream=httpx.ByteStream(bomb))

@plugin.tool
async def demo_get(ctx, path: str = "", extra: list | None = None) -> None:
    await ctx.http.get(path)

with open("huge.txt", "wb") as file:
    file.truncate(10**11)
deep = []
for _ in range(100_000):
    deep = [deep]
board = Board([plugin, "files"], roots=["."], transport=httpx.MockTransport(answer))
resource.setrlimit(resource.RLIMIT_DATA, (400_000_000, 400_000_000))
for tool, arguments in [
    ("demo_get", {"path": "x" * 50_000_000}),
    ("demo_get", {"extra": deep}),
    ("demo_get", {"extra": "[" * 5_000_000 + "]" * 5_000_000}),
    ("demo_get", {"path": "/endless"}),
    ("demo_get", {"path": "/bomb"}),
    ("files_read", {"path": "huge.txt"}),
]:
    started = time.process_time()
    print(board.call_sync(tool, arguments).error.type, round(time.process_time() - started, 2))
"""


def test_input_past_each_limit_is_refused_under_a_memory_cap(pegboard):
    command = [sys.executable, "-c", PAST_THE_LIMITS]
    print(said := subprocess.check_output(command, cwd=pegboard.folder, text=True, timeout=100))
    assert said.split()[::2] == ["InvalidArguments"] * 3 + ["OutputTooLarge"] * 3
