import json

import pytest
from mcp import Client, MCPError, types

from pegboard import Board
from pegboard_host.server.app import App

WRITE = {"name": "files_write", "arguments": {"path": "a.txt", "content": "x"}}


@pytest.fixture
def session(run, tmp_path):
    """Runs `steps(client)` against a server in this process."""

    def start(steps, plugins=("files", "time", "weather", "telegram"), client=None, **options):
        async def connected():
            async with Board(plugins, roots=[tmp_path]) as board:
                app = App(board.limited(read_only=options.pop("read_only", False)), **options)
                async with Client(app.server, **client or {}) as connection:
                    found = await steps(connection)
                await app.aclose()
                return found

        return run(connected())

    return start


async def names(client):
    return [tool.name for tool in (await client.list_tools()).tools]


def test_few_tools_are_listed_and_many_are_searched(session, monkeypatch):
    assert "time_now" in session(names)
    monkeypatch.setattr("pegboard_host.server.app.MOST_DIRECT_TOOLS", 10)
    assert session(names)[:3] == ["search_tools", "describe_tool", "call_read_tool"]
    assert "call_write_tool" not in session(names, read_only=True)


def test_one_search_gives_the_signature_and_what_is_missing(session):
    async def steps(client):
        calls = [
            ("search_tools", {"query": "message me on telegram"}),
            ("describe_tool", {"name": "time_now"}),
        ]
        return [(await client.call_tool(*call)).content[0].text for call in calls]

    found, described = session(steps, expose="search")
    assert 'telegram_send(text: str, chat: str = "me"' in found
    assert "message_ids: [str]" in found
    assert "Not set up: telegram needs token. Run `pegboard login telegram`" in found
    assert "zone: An IANA zone" in described


def test_a_write_goes_only_through_the_write_tool_and_still_asks(session, tmp_path):
    asked = []

    async def person(context, params):
        asked.append(params.message)
        return types.ElicitResult(action="accept")

    async def steps(client):
        for reader in ("call_read_tool", "show_tool"):
            assert "Use call_write_tool" in (await client.call_tool(reader, WRITE)).content[0].text
        assert not (tmp_path / "a.txt").exists()
        await client.call_tool("call_write_tool", WRITE)
        read = {"name": "files_read", "arguments": json.dumps({"path": "a.txt"})}
        return (await client.call_tool("call_read_tool", read)).content[0].text

    assert session(steps, expose="search", client={"elicitation_callback": person}) == "x"
    assert len(asked) == 1


def test_an_answer_counts_only_for_the_call_that_was_asked_about(session, tmp_path):
    async def never(context, params):
        raise AssertionError("the test answers by hand")

    async def steps(client):
        async def write(path, state=None):
            answers = state and {"approval": types.ElicitResult(action="accept")}
            return await client.session.call_tool(
                "files_write",
                {"path": path, "content": "x", "overwrite": True},
                input_responses=answers,
                request_state=state,
                allow_input_required=True,
            )

        state = (await write("a.txt")).request_state
        outcomes = [await write("b.txt", state), await write("a.txt", state)]
        for used_or_forged in (state, "forged"):
            with pytest.raises(MCPError, match="No request"):
                await write("a.txt", used_or_forged)
        return [outcome.result_type for outcome in outcomes]

    outcomes = session(steps, client={"elicitation_callback": never})
    assert outcomes == ["input_required", "complete"]
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_run_code(session):
    async def steps(client):
        code = '(await time_now(zone="Tokyo"))["zone"]'
        return (await client.call_tool("run_code", {"code": code})).content[0].text

    assert session(steps, expose="search") == "Asia/Tokyo"


@pytest.mark.parametrize(
    ("paths", "allowed", "written", "questions"),
    [
        (["a.txt"], [], ["a.txt"], 1),
        (["a.txt", "b.txt"], [], ["a.txt"], 1),
        (["a.txt", "b.txt"], ["a.txt"], ["a.txt"], 0),
    ],
)
def test_a_script_is_run_again_for_an_approval_only_if_it_wrote_nothing(
    session, tmp_path, pegboard_home, paths, allowed, written, questions
):
    rule = f"[tools]\nfiles_write = {{ allow = {{ path = {json.dumps(allowed)} }} }}"
    (pegboard_home / "config.toml").write_text(rule)
    asked = []

    async def person(context, params):
        asked.append(params.message)
        return types.ElicitResult(action="accept")

    async def steps(client):
        code = f"for path in {paths}:\n    await files_write(path=path, content='x')"
        return await client.call_tool("run_code", {"code": code})

    result = session(steps, expose="search", client={"elicitation_callback": person})
    assert ([path.name for path in tmp_path.glob("*.txt")], len(asked)) == (written, questions)
    assert result.is_error == (written != paths)
    assert not result.is_error or '"x"}: done' in result.content[0].text


def test_an_agent_has_only_its_tools_and_guidance_is_served(session):
    async def steps(client):
        assert {name.partition("_")[0] for name in await names(client)} == {"weather", "time"}
        assert (await client.call_tool("files_list")).is_error
        assert client.instructions.startswith("You plan trips.")
        assert {p.name for p in (await client.list_prompts()).prompts} == {
            "trip-planner",
            "trip-planning",
        }
        prompt = await client.get_prompt("trip-planner", {"task": "Oslo in May"})
        assert prompt.messages[0].content.text.endswith("Oslo in May")
        for resource in (await client.list_resources()).resources:
            assert (await client.read_resource(resource.uri)).contents[0].text
        with pytest.raises(MCPError, match="no resource"):
            await client.read_resource("skill://other/SKILL.md")
        return (await client.read_resource("skill://trip-planning/SKILL.md")).contents[0].text

    assert session(steps, agent="trip-planner").startswith("---\nname: trip-planning")
