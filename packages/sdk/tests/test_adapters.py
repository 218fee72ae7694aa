"""Each adapter completes a turn in the real SDK or framework, against a scripted model."""

import json

import httpx
import pytest

from pegboard import Plugin
from pegboard.adapters import anthropic, gemini, openai
from pegboard.adapters.schemas import for_gemini, for_openai
from pegboard.runtime.arguments import Checker

ARGUMENTS = {"config": "a", "args": "b", "ctx_size": None}
ECHO = "a b 3"


@pytest.fixture
def board(make_board):
    plugin, runs = Plugin("demo"), []

    def echo(config: str, args: str, ctx_size: int = 3) -> str:
        runs.append(1)
        return f"{config} {args} {ctx_size}"

    plugin.tool(name="demo_read")(echo)
    plugin.tool(name="demo_write", effect="write")(echo)
    made = make_board(plugin)
    made.runs = runs
    return made


@pytest.fixture
def model(servers):
    """Calls `model.tool` in whichever API it is asked, then repeats the tool's answer."""

    def answer(request):
        body, path = json.loads(request.content), request.url.path
        scripted.requests.append(body)
        if path.endswith("/chat/completions"):
            return httpx.Response(200, json=chat(body["messages"][-1]))
        if path.endswith("/responses"):
            return httpx.Response(200, json=responses(body["input"][-1]))
        if path.endswith("/messages"):
            use = {"type": "tool_use", "id": "c1", "name": scripted.tool, "input": ARGUMENTS}
            return httpx.Response(
                200, json={"role": "assistant", "type": "message", "content": [use]}
            )
        parts = [{"functionCall": {"name": scripted.tool, "args": ARGUMENTS}}]
        return httpx.Response(
            200, json={"candidates": [{"content": {"role": "model", "parts": parts}}]}
        )

    def chat(last):
        call = {"name": scripted.tool, "arguments": json.dumps(ARGUMENTS)}
        message = {"tool_calls": [{"id": "c1", "type": "function", "function": call}]}
        message = {"content": last["content"]} if last["role"] == "tool" else message
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", **message}}
        return {
            "id": "r",
            "object": "chat.completion",
            "created": 1,
            "model": "m",
            "choices": [choice],
        }

    def responses(last):
        item = {
            "type": "function_call",
            "call_id": "c1",
            "name": scripted.tool,
            "arguments": json.dumps(ARGUMENTS),
        }
        if "output" in last:
            text = {"type": "output_text", "text": last["output"], "annotations": []}
            item = {
                "type": "message",
                "id": "m",
                "role": "assistant",
                "status": "completed",
                "content": [text],
            }
        return {"id": "r", "object": "response", "created_at": 1, "model": "m", "output": [item]}

    class Scripted:
        url, tool = servers.http(answer), "demo_read"

    scripted = Scripted()
    scripted.requests = []
    return scripted


USER = {"role": "user", "content": "Go."}


def test_openai_chat_and_responses(board, model, run):
    client = pytest.importorskip("openai").OpenAI(base_url=model.url, api_key="unused")
    chat = {"model": "m", "tools": openai.chat_tools(board)}
    message = client.chat.completions.create(messages=[USER], **chat).choices[0].message
    history = [USER, message, *run(openai.dispatch_chat(board, message))]
    assert (
        client.chat.completions.create(messages=history, **chat).choices[0].message.content == ECHO
    )
    assert model.requests[0]["tools"][0]["function"]["strict"]

    options = {"model": "m", "tools": openai.response_tools(board)}
    response = client.responses.create(input=[USER], **options)
    history = [USER, *response.output, *run(openai.dispatch_response(board, response))]
    assert client.responses.create(input=history, **options).output_text == ECHO


def test_anthropic(board, model, run):
    client = pytest.importorskip("anthropic").Anthropic(base_url=model.url, api_key="unused")
    options = {"model": "m", "max_tokens": 9, "tools": anthropic.tools(board)}
    message = client.messages.create(messages=[USER], **options)
    said = {"role": "assistant", "content": message.content}
    client.messages.create(
        messages=[USER, said, *run(anthropic.dispatch(board, message))], **options
    )
    [block] = model.requests[1]["messages"][-1]["content"]
    assert (block["tool_use_id"], block["content"][0]["text"], block["is_error"]) == (
        "c1",
        ECHO,
        False,
    )


def test_gemini(board, model, run):
    genai = pytest.importorskip("google.genai")
    client = genai.Client(api_key="unused", vertexai=False, http_options={"base_url": model.url})
    options = {"model": "m", "config": {"tools": gemini.tools(board)}}
    content = client.models.generate_content(contents="Go.", **options).candidates[0].content
    client.models.generate_content(
        contents=["Go.", content, *run(gemini.dispatch(board, content))], **options
    )
    [part] = model.requests[1]["contents"][-1]["parts"]
    assert part["functionResponse"]["response"] == {"output": ECHO}


@pytest.mark.parametrize(("answer", "blocking"), [(True, False), (True, True), ("no", False)])
def test_langchain_interrupts(board, model, run, answer, blocking):
    create_agent = pytest.importorskip("langchain.agents").create_agent
    from langchain_openai import ChatOpenAI
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.types import Command

    from pegboard.adapters import langchain

    model.tool = "demo_write"
    chat = ChatOpenAI(model="m", base_url=model.url, api_key="unused", use_responses_api=False)
    agent = create_agent(chat, langchain.tools(board), checkpointer=InMemorySaver())

    def step(given):
        thread = {"configurable": {"thread_id": "1"}}
        return agent.invoke(given, thread) if blocking else run(agent.ainvoke(given, thread))

    [pause] = step({"messages": [USER]})["__interrupt__"]
    assert (pause.value["arguments"], board.runs) == ({"config": "a", "args": "b"}, [])
    said = step(Command(resume=answer))["messages"][-1].content
    assert (said == ECHO, len(board.runs)) == (answer is True, answer is True)
    assert run(board.approvals.pending()) == []
    assert langchain.tools(board)[0].invoke(ARGUMENTS) == ECHO


def test_pydantic_ai_defers(board, model, run):
    ai = pytest.importorskip("pydantic_ai")
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    from pegboard.adapters.pydantic_ai import toolset

    model.tool = "demo_write"
    chat = OpenAIChatModel("m", provider=OpenAIProvider(base_url=model.url, api_key="unused"))
    agent = ai.Agent(chat, toolsets=[toolset(board)], output_type=[str, ai.DeferredToolRequests])

    paused = run(agent.run("Go."))
    assert ([call.tool_name for call in paused.output.approvals], board.runs) == (
        ["demo_write"],
        [],
    )
    answers = ai.DeferredToolResults(approvals={"c1": True})
    resumed = run(agent.run(message_history=paused.all_messages(), deferred_tool_results=answers))
    assert (resumed.output, board.runs) == (ECHO, [1])


def test_openai_agents_interrupts(board, model, run):
    agents = pytest.importorskip("agents")
    from openai import AsyncOpenAI

    from pegboard.adapters import openai_agents

    agents.set_tracing_disabled(True)
    model.tool = "demo_write"
    brain = agents.OpenAIResponsesModel("m", AsyncOpenAI(base_url=model.url, api_key="unused"))
    agent = agents.Agent("a", model=brain, tools=openai_agents.tools(board))

    paused = run(agents.Runner.run(agent, "Go."))
    assert (len(paused.interruptions), board.runs) == (1, [])
    (state := paused.to_state()).approve(paused.interruptions[0])
    assert (run(agents.Runner.run(agent, state)).final_output, board.runs) == (ECHO, [1])


def test_arguments_that_are_not_json_are_answered(board, run):
    message = {"tool_calls": [{"id": "c", "function": {"name": "demo_read", "arguments": "{"}}]}
    assert run(openai.dispatch_chat(board, message))[0]["content"].startswith("InvalidArguments")


def test_schemas_for_each_provider():
    place = {
        "type": "object",
        "properties": {"x": {"type": "number"}},
        "additionalProperties": False,
    }
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$defs": {"Place": place},
        "type": "object",
        "properties": {"city": {"type": "string"}, "at": {"$ref": "#/$defs/Place"}},
        "oneOf": [{"required": ["city"]}, {"required": ["at"]}],
        "additionalProperties": False,
    }
    fields = {"city": {"type": "string"}, "at": place}
    assert for_gemini(schema) == {
        "type": "object",
        "properties": fields,
        "additionalProperties": False,
    }
    assert not Checker(schema).fits({})

    strict, is_strict = for_openai(schema)
    assert (is_strict, strict["required"]) == (True, ["city", "at"])
    assert Checker(strict).fits({"city": None, "at": {"x": None}})
    free_form = {
        "type": "object",
        "properties": {"a": {"type": "object"}},
        "additionalProperties": False,
    }
    assert for_openai(free_form) == (free_form, False)


def test_calls_make_spans_without_their_arguments(board, run):
    from opentelemetry import trace
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    provider, spans = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(spans))
    trace.set_tracer_provider(provider)
    for tool in ("demo_read", "demo_write"):
        run(board.call(tool, {"config": "private", "args": ""}))
    provider.shutdown()

    read, write = spans.get_finished_spans()
    assert (read.name, write.attributes["error.type"]) == (
        "execute_tool demo_read",
        "ApprovalRequired",
    )
    assert "private" not in read.to_json() + write.to_json()
