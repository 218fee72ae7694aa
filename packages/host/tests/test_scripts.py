import asyncio
import threading

import pytest

from pegboard import Board, Plugin
from pegboard.core.errors import ERROR_TYPES
from pegboard_host.scripts.running import Limits, Scripts


@pytest.fixture
def script(run):
    plugin, scripts, sent = Plugin("demo", rate_limit="none"), Scripts(), []

    @plugin.tool
    async def demo_fail(kind: str) -> None:
        raise ERROR_TYPES[kind]("on purpose")

    @plugin.tool
    async def demo_wait(seconds: float = 0) -> list[int]:
        await asyncio.sleep(seconds)
        return list(range(50_000))

    @plugin.tool(effect="write")
    async def demo_send(text: str, seconds: float = 0) -> None:
        await asyncio.sleep(seconds)
        sent.append(text)

    def start(code, config=None, **options):
        async def work():
            async with Board([plugin, "time", "weather"], config=config or {}) as board:
                return await scripts.run(board, code, **options)

        return run(work())

    start.sent = sent
    yield start
    run(scripts.aclose())


@pytest.mark.parametrize(
    ("code", "content"),
    [
        ("len(await demo_wait())", "50000"),
        ("print('a')\nreturn {'b': (await demo_wait(0))[1]}", 'a\n{"b":1}'),
        ("import asyncio\nlen(await asyncio.gather(demo_wait(), demo_wait()))", "2"),
        ("len(await asyncio.gather(demo_wait(), demo_wait()))", "2"),
    ],
)
def test_a_script_gets_whole_data_and_returns_a_little(script, code, content):
    assert script(code).content == content


def test_each_error_is_caught_by_its_own_name_alone(script):
    handlers = "".join(f"    except {name}:\n        print({name!r})\n" for name in ERROR_TYPES)
    code = f"for kind in {list(ERROR_TYPES)}:\n    try:\n        await demo_fail(kind)\n{handlers}"
    assert script(code).content.split() == list(ERROR_TYPES)
    general = "try:\n    await demo_fail('Timeout')\nexcept ToolError as error:\n    print(error)"
    assert script(general).content == "Timeout: on purpose"


@pytest.mark.parametrize(
    "mistake",
    ["await time_now(zoen='UTC')", "(await time_now())['tiem']", "await no_tool()", "def"],
)
def test_a_mistake_is_found_before_anything_runs(script, mistake):
    result = script(f"await demo_send('a')\n{mistake}", approve=lambda approval: True)
    assert "did not run" in result.content
    assert script.sent == []


def test_a_refusal_halfway_says_what_was_done(script, pegboard_home):
    rules = {"tools": {"demo_send": {"allow": {"text": ["a"]}}}}
    result = script("await demo_send('a')\nprint('half')\nawait demo_send('b')", rules)

    assert (result.error.type, script.sent) == ("ApprovalRequired", ["a"])
    assert "IsADirectoryError" not in result.content
    assert result.content.endswith(
        'half\nWrites so far. Do not repeat those that are done:\n- demo_send {"text":"a"}: done\n'
        f'- demo_send {{"text":"b"}}: ApprovalRequired {result.error.approval_id}'
    )
    assert (pegboard_home / "audit.jsonl").read_text().count('"demo_send"') == 3


def test_a_write_under_way_finishes_when_the_script_fails(script):
    code = "await asyncio.gather(demo_send('a', 0.3), demo_fail('NotFound'))"
    result = script(code, approve=lambda approval: True)
    assert (result.error.type, script.sent) == ("NotFound", ["a"])
    assert result.content.endswith(": done")


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ("while True:\n    pass", "time|stopped after"),
        ("await demo_wait(20)", "stopped after 1 s"),
        ("'x' * 10**9", "memory"),
        ("for _ in range(4):\n    await time_now()", "may make 3 calls"),
        ("from pathlib import Path\nPath('a.txt').read_text()", "Permission|not supported"),
    ],
)
def test_limits(script, code, says):
    import re

    result = script(code, limits=Limits(seconds=1, calls=3))
    assert not result.success
    assert re.search(says, result.content)
    assert script("1 + 1").data == 2


def test_ten_forecasts_in_parallel_return_a_tenth_of_the_text(script, weather_service):
    config = {"plugins": {"weather": {"base_url": weather_service.url}}}
    cities = [f"{40 + number}, 2" for number in range(10)]
    with Board(["weather"], config=config) as board:
        direct = [
            board.call_sync("weather_forecast", {"location": city}).content for city in cities
        ]
    all_at_once = threading.Barrier(10, timeout=10)
    weather_service.before = lambda request: all_at_once.wait()

    result = script(
        f"""
cities = {cities}
forecasts = await asyncio.gather(*[weather_forecast(location=city) for city in cities])
{{city: [day["high"] for day in f["days"]] for city, f in zip(cities, forecasts)}}
""",
        config,
    )

    assert result.data["49, 2"] == [24.5] * 7
    assert len(result.content) * 10 <= len("".join(direct))


def test_the_run_command(pegboard):
    code = "await files_write(path='a.txt', content='é')\nawait files_read(path='missing.txt')\n"
    (pegboard.folder / "job.py").write_bytes(code.replace("\n", "\r\n").encode("utf-8-sig"))
    assert "ApprovalRequired" in pegboard("run", "job.py", status=1).stderr
    assert pegboard("run", "job.py", "--allow", "files_write", status=1).stderr.startswith(
        "NotFound"
    )
    assert pegboard("run", "-", stdin="(await files_read(path='a.txt'))['text']").stdout == "é\n"
