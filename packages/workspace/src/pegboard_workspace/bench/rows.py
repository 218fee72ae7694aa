"""Each row of the table: what is timed, beside what, and the target."""

import asyncio
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx

from pegboard import Board
from pegboard_workspace.bench import http, stdio
from pegboard_workspace.bench.contenders import PEERS, PEGBOARD, Setup
from pegboard_workspace.bench.sandbox import Installation

Figures = Mapping[str, float]
ROUNDS = 5
_FLOOR = "import httpx, pydantic\nclass Model(pydantic.BaseModel):\n    name: str"


@dataclass(frozen=True)
class Row:
    """`ratio` is how many times better Pegboard is, so more is always better."""

    work: str
    ours: str
    theirs: str
    ratio: float
    target: float


def medians(ways: Mapping[str, Callable[[], Figures]], rounds: int = ROUNDS) -> dict[str, Figures]:
    """The rounds are interleaved, so that a slow spell of the machine falls on all alike."""
    runs = [{name: measure() for name, measure in ways.items()} for _ in range(rounds)]
    return {
        name: {key: statistics.median(run[name][key] for run in runs) for key in runs[0][name]}
        for name in ways
    }


def against(found: dict[str, Figures], key: str, work: str, unit: str, target: float) -> Row:
    """Pegboard against the best of the others. Only rates are better when higher."""
    others = {name: figures[key] for name, figures in found.items() if name != "pegboard"}
    ours, is_rate = found["pegboard"][key], unit == "/s"
    ratio = ours / max(others.values()) if is_rate else min(others.values()) / ours

    def shown(value: float) -> str:
        return f"{value:,.0f}{unit}" if value >= 10 else f"{value:.2f}{unit}"

    theirs = ", ".join(f"{name} {shown(value)}" for name, value in others.items())
    return Row(work, shown(ours), theirs, ratio, target)


def _seconds(run: Callable[[], object]) -> Figures:
    started = time.perf_counter()
    run()
    return {"time": time.perf_counter() - started}


def _command(folder: Path, *words: str) -> Callable[[], Figures]:
    env = os.environ | {"PEGBOARD_HOME": str(folder / "home")}
    return partial(_seconds, partial(subprocess.check_output, words, cwd=folder, env=env))


def serving(folder: Path) -> Iterator[Row]:
    for tools, start, memory in ((300, 2, 1), (3000, 6, 2)):
        measure = partial(stdio.measure, Setup.make(folder, tools), calls=tools == 300)
        ways = {name: partial(measure, name) for name in ("pegboard", *PEERS)}
        found = medians(ways, ROUNDS if tools == 300 else 3)
        yield against(found, "start", f"Start to first `tools/list`, {tools:,} tools", " s", start)
        yield against(found, "memory", f"Memory, {tools:,} tools", " MB", memory)
        if tools == 300:
            yield against(found, "memory after", "Memory after calls, 300 tools", " MB", 1)
            yield against(found, "serial", "stdio calls, one at a time", "/s", 2)
            yield against(found, "pipelined", "stdio calls, 32 in flight", "/s", 2.5)


def over_http(folder: Path) -> Iterator[Row]:
    with http.slow_service() as service:
        setup = Setup.make(folder, 1, service)
        ways = {name: partial(http.measure, setup, name, service) for name in ("pegboard", *PEERS)}
        found = medians(ways, 3)
    yield against(found, "rate", "A tool with one HTTP request, 100 callers", "/s", 2)
    yield against(found, "p99", "The same, p99", " ms", 1)


def in_process(folder: Path) -> Iterator[Row]:
    def measure(name: str) -> Figures:
        command = [sys.executable, "-m", "pegboard_workspace.bench.in_process", name]
        return {"time": float(subprocess.check_output(command, env=Setup.make(folder, 300).env))}

    found = medians({name: partial(measure, name) for name in ("pegboard", *PEERS)}, 3)
    for peer, target in (("mcp", 2), ("fastmcp", 10)):
        pair = {name: found[name] for name in ("pegboard", peer)}
        yield against(pair, "time", "An in-process call", " µs", target)


def commands(folder: Path) -> Iterator[Row]:
    lines = {"list": 1, "search umbrella tomorrow": 1, "--help": 1, "call time_now": 0.5}
    ways = {line: _command(folder, PEGBOARD, *line.split()) for line in lines}
    found = medians(ways | {"floor": _command(folder, sys.executable, "-c", _FLOOR)}, 15)
    for line, target in lines.items():
        pair = {"pegboard": found[line], "floor": found["floor"]}
        yield against(pair, "time", f"`pegboard {line}`", " s", target)


def shared_reads(folder: Path) -> Iterator[Row]:
    requests = []

    async def answer(request: httpx.Request) -> httpx.Response:
        requests.append(request)
        await asyncio.sleep(http.SERVICE_SECONDS)
        return httpx.Response(200, json=[{"date": "2026-01-02", "quote": "USD", "rate": 1}])

    async def read_together() -> None:
        config, transport = {"rate_limits": {"*": "none"}}, httpx.MockTransport(answer)
        async with Board(["fx"], config=config, transport=transport) as board:
            for result in await asyncio.gather(*(board.call("fx_rates") for _ in range(100))):
                result.unwrap()

    asyncio.run(read_together())
    sent = len(requests)
    yield Row("Requests for 100 identical reads at once", str(sent), "one each", 100 / sent, 100)


def searching(folder: Path) -> Iterator[Row]:
    if not (ripgrep := shutil.which("rg")):
        raise SystemExit("The search rows need ripgrep on PATH.")
    tree, chance = folder / "tree", random.Random(0)
    words = [
        "".join(chance.choices("abcdefghijklmnop", k=chance.randint(2, 9))) for _ in range(5000)
    ]
    for number in range(50_000):
        (place := tree / str(number % 50) / str(number % 1000)).mkdir(parents=True, exist_ok=True)
        lines = [" ".join(chance.choices(words, k=10)) for _ in range(40)]
        (place / f"{number}.txt").write_text(
            "\n".join(lines + ["needle 42"] * (number % 2000 == 0))
        )
    with Board(["files"], config={}, roots=[tree]) as board:
        for pattern in ("needle", r"ne+dle \d+"):

            def search(pattern: str = pattern) -> None:
                found = board.call_sync("files_search", {"pattern": pattern}).unwrap()
                assert len(found["matches"]) == 25

            ways: dict[str, Callable[[], Figures]] = {
                "pegboard": partial(_seconds, search),
                "rg": _command(tree, ripgrep, "-n", pattern, "."),
            }
            work = f"`files_search` for `{pattern}`, 50,000 files"
            yield against(medians(ways), "time", work, " s", 0.5)


def sandboxed(folder: Path) -> Iterator[Row]:
    def measure(place: Installation) -> Figures:
        first = _seconds(lambda: place.run("pegboard", "call", "files_read", "path=a.txt"))
        return {**first, "warm": place.warm_milliseconds()}

    places = {"pegboard": True, "in process": False}
    found = medians(
        {
            name: partial(measure, Installation.make(folder, sandboxed=on))
            for name, on in places.items()
        },
        9,
    )
    yield against(found, "time", "The first sandboxed call", " s", 1 / 1.5)
    added = found["pegboard"]["warm"] - found["in process"]["warm"]
    yield Row(
        "What the sandbox adds to a warm `files_read`", f"{added:.2f} ms", "1 ms", 1 / added, 1
    )


GROUPS = {
    group.__name__: group
    for group in (serving, over_http, in_process, commands, shared_reads, searching, sandboxed)
}
