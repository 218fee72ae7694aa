import base64
import json

import httpx
import pytest

from pegboard import (
    InvalidArguments,
    Media,
    NotFound,
    OutcomeUnknown,
    PermissionDenied,
    UpstreamError,
)
from pegboard.testing import FAKE_KEY

PNG = b"\x89PNG\r\n\x1a\nnew"


def made(*pictures):
    return {"created": 1, "data": [{"b64_json": base64.b64encode(p).decode()} for p in pictures]}


def test_generate(tools):
    route = tools.http.post("/images/generations").respond(json=made(PNG))
    prompt = "A lighthouse at dawn, in watercolour"

    result = tools.call("images_generate", prompt=prompt, save_as="lighthouse.png")

    request = route.calls.last.request
    assert request.headers["Authorization"] == f"Bearer {FAKE_KEY}"
    assert json.loads(request.content) == {
        "model": "gpt-image-2",
        "prompt": prompt,
        "size": "auto",
        "quality": "medium",
        "output_format": "png",
        "n": 1,
    }
    assert result.content == "Saved lighthouse.png"
    assert list(result.media) == [Media(PNG, "image/png")]
    assert [(file.name, file.read_bytes()) for file in tools.root.iterdir()] == [
        ("lighthouse.png", PNG)
    ]


def test_spending_money_is_a_write(tools):
    assert {tool.effect for tool in tools.manifest.tools} == {"write"}


def test_the_model_and_the_options(tools):
    tools.configure(model="another")
    route = tools.http.post("/images/generations").respond(json=made(b"RIFF"))

    result = tools.call(
        "images_generate", prompt="A logo", save_as="art/a.WEBP", shape="portrait", transparent=True
    )

    sent = json.loads(route.calls.last.request.content)
    assert (sent["model"], sent["size"]) == ("another", "1024x1536")
    assert (sent["output_format"], sent["background"]) == ("webp", "transparent")
    assert (result.content, result.media[0].mime_type) == ("Saved art/a.WEBP", "image/webp")


def test_nothing_is_overwritten(tools):
    (tools.root / "image.png").write_bytes(b"old")
    tools.http.post("/images/generations").respond(json=made(b"one", b"two"))

    data = tools.ok("images_generate", prompt="A cat", count=2)

    assert [picture["path"] for picture in data["pictures"]] == ["image-2.png", "image-3.png"]
    assert {file.name: file.read_bytes() for file in tools.root.iterdir()} == {
        "image.png": b"old",
        "image-2.png": b"one",
        "image-3.png": b"two",
    }


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"save_as": "../outside.png"}, PermissionDenied),
        ({"save_as": ".git/a.png"}, PermissionDenied),
        ({"save_as": "notes.txt/a.png"}, InvalidArguments),
        ({"save_as": "a.gif"}, InvalidArguments),
        ({"save_as": "a.jpg", "transparent": True}, InvalidArguments),
    ],
)
def test_nothing_is_spent_on_what_cannot_be_saved(tools, arguments, error):
    (tools.root / "notes.txt").write_text("in the way")
    route = tools.http.post("/images/generations").respond(json=made(PNG))
    tools.fails("images_generate", error, prompt="A cat", **arguments)
    assert not route.called


def test_a_picture_that_cannot_be_saved_after_all_is_still_returned(tools):
    def block_the_folder(request):
        (tools.root / "art").write_text("in the way")
        return httpx.Response(200, json=made(PNG))

    tools.http.post("/images/generations").mock(side_effect=block_the_folder)

    result = tools.call("images_generate", prompt="A cat", save_as="art/cat.png")

    assert (result.media[0].data, result.data["pictures"][0]["path"]) == (PNG, None)
    assert "not saved" in result.content


@pytest.mark.parametrize(
    ("rows", "says"),
    [([{"url": "https://example.org/a.png"}], "example.org/a.png"), ([], "no picture")],
)
def test_a_reply_with_no_picture_keeps_its_links(tools, rows, says):
    tools.http.post("/images/generations").respond(json={"created": 1, "data": rows})
    tools.fails("images_generate", UpstreamError, says, prompt="A cat")


@pytest.mark.parametrize(
    ("status", "error", "says"),
    [(400, UpstreamError, "safety system"), (500, OutcomeUnknown, "once")],
)
def test_a_failure_is_not_repeated_and_leaves_no_file(tools, status, error, says):
    body = {"error": {"message": "Rejected by the safety system.", "code": "moderation_blocked"}}
    route = tools.http.post("/images/generations").respond(status, json=body)
    tools.fails("images_generate", error, says, prompt="A cat")
    assert (route.call_count, list(tools.root.iterdir())) == (1, [])


def test_edit(tools):
    (tools.root / "lighthouse.png").write_bytes(b"day")
    route = tools.http.post("/images/edits").respond(json=made(PNG))

    tools.ok("images_edit", images=["lighthouse.png"], prompt="Make it night", save_as="night.png")

    form = route.calls.last.request.content
    assert b'name="image"; filename="lighthouse.png"\r\nContent-Type: image/png\r\n\r\nday' in form
    assert b'name="prompt"\r\n\r\nMake it night' in form
    assert b'name="model"\r\n\r\ngpt-image-2' in form
    assert (tools.root / "night.png").read_bytes() == PNG


def test_several_pictures_and_a_mask(tools):
    for name in ("a.png", "b.jpg", "mask.png"):
        (tools.root / name).write_bytes(b"old")
    route = tools.http.post("/images/edits").respond(json=made(PNG))

    data = tools.ok(
        "images_edit", images=["a.png", "b.jpg"], mask="mask.png", prompt="Merge", save_as="a.png"
    )

    form = route.calls.last.request.content
    assert (form.count(b'name="image[]"'), form.count(b'name="mask"')) == (2, 1)
    assert (data["pictures"][0]["path"], (tools.root / "a.png").read_bytes()) == ("a-2.png", b"old")


def test_only_pictures_are_uploaded(tools):
    (tools.root / "notes.txt").write_text("private")
    tools.fails("images_edit", InvalidArguments, "notes.txt", images=["notes.txt"], prompt="Blur")
    tools.fails("images_edit", NotFound, "gone.png", images=["gone.png"], prompt="Blur")
