"""Microseconds for a call within one process. Each contender gets a process of its own.

Usage: in_process.py CONTENDER
"""

import asyncio
import statistics
import sys
import time
from collections.abc import Awaitable, Callable
from typing import Any

from pegboard_workspace.bench.workload import ARGUMENTS


async def microseconds(call: Callable[[], Awaitable[Any]], calls: int = 2000) -> float:
    batches = []
    for _ in range(7):  # the median passes over the first, which warms up
        started = time.perf_counter()
        for _ in range(calls):
            await call()
        batches.append((time.perf_counter() - started) / calls * 1e6)
    return statistics.median(batches)


async def main(contender: str) -> float:
    if contender in ("mcp", "fastmcp"):
        from pegboard_workspace.bench.peers import make_server

        server = make_server(contender, 300)
        return await microseconds(lambda: server.call_tool("bench_1", ARGUMENTS))
    from pegboard import Board

    async with Board() as board:
        (await board.call("bench_1", ARGUMENTS)).unwrap()
        return await microseconds(lambda: board.call("bench_1", ARGUMENTS))


if __name__ == "__main__":
    print(asyncio.run(main(sys.argv[1])))
