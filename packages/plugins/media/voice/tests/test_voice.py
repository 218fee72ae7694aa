import json

import httpx
import pytest

from pegboard import (
    InvalidArguments,
    Media,
    NotConfigured,
    NotFound,
    OutcomeUnknown,
    PermissionDenied,
    UpstreamError,
)
from pegboard.testing import FAKE_KEY

ELEVENLABS = "https://api.elevenlabs.io"
MP3 = b"ID3 speech"


@pytest.fixture
def openai(tools):
    tools.configure(openai=FAKE_KEY)
    (tools.root / "memo.m4a").write_bytes(b"recording")
    return tools


@pytest.fixture
def elevenlabs(tools):
    """An account whose voices take two pages."""
    tools.configure(elevenlabs=FAKE_KEY)
    tools.http.get(f"{ELEVENLABS}/v2/voices", params={"next_page_token": "2"}).respond(
        json={"voices": [{"voice_id": "v2", "name": "Narrator"}], "has_more": False}
    )
    first = [{"voice_id": "v1", "name": "Narrator, old"}]
    tools.http.get(f"{ELEVENLABS}/v2/voices").respond(
        json={"voices": first, "has_more": True, "next_page_token": "2"}
    )
    return tools


def test_spending_money_is_a_write(tools):
    assert {tool.effect for tool in tools.manifest.tools} == {"write"}


def test_a_missing_key_is_named(tools):
    tools.fails("voice_speak", NotConfigured, "openai or elevenlabs", text="Hello")
    tools.configure(openai=FAKE_KEY)
    tools.fails("voice_speak", NotConfigured, "set elevenlabs", text="Hello", provider="elevenlabs")


def test_speak(openai):
    route = openai.http.post("/audio/speech").respond(content=MP3)
    text = "The next train leaves at nine."

    result = openai.call("voice_speak", text=text, save_as="announcement.mp3")

    request = route.calls.last.request
    assert request.headers["Authorization"] == f"Bearer {FAKE_KEY}"
    assert json.loads(request.content) == {
        "model": "gpt-4o-mini-tts",
        "input": text,
        "voice": "marin",
        "response_format": "mp3",
    }
    assert (result.content, list(result.media)) == (
        "Saved announcement.mp3",
        [Media(MP3, "audio/mpeg")],
    )
    assert (openai.root / "announcement.mp3").read_bytes() == MP3


def test_the_model_is_a_setting_and_nothing_is_overwritten(openai):
    openai.configure(openai_speech_model="another")
    (openai.root / "speech.mp3").write_bytes(b"old")
    route = openai.http.post("/audio/speech").respond(content=MP3)

    data = openai.ok("voice_speak", text="Hello", voice="cedar", style="Calm")

    sent = json.loads(route.calls.last.request.content)
    assert (sent["model"], sent["voice"], sent["instructions"]) == ("another", "cedar", "Calm")
    assert (data["path"], (openai.root / "speech.mp3").read_bytes()) == ("speech-2.mp3", b"old")


@pytest.mark.parametrize(
    ("tool", "arguments", "error"),
    [
        ("voice_speak", {"text": "Hello", "save_as": "../outside.mp3"}, PermissionDenied),
        ("voice_speak", {"text": "Hello", "save_as": "memo.m4a/a.mp3"}, InvalidArguments),
        ("voice_speak", {"text": "Hello", "save_as": "a.wav"}, InvalidArguments),
        ("voice_speak", {"text": "a" * 4097}, InvalidArguments),
        ("voice_transcribe", {"path": "memo.m4a", "save_as": ".git/a.txt"}, PermissionDenied),
        ("voice_transcribe", {"path": "notes.txt"}, InvalidArguments),
        ("voice_transcribe", {"path": "gone.mp3"}, NotFound),
    ],
)
def test_nothing_is_spent_on_a_call_that_cannot_finish(openai, tool, arguments, error):
    anything = openai.http.route().respond(200)
    openai.fails(tool, error, **arguments)
    assert not anything.called


def test_audio_that_cannot_be_saved_after_all_is_still_returned(openai):
    def block_the_folder(request):
        (openai.root / "audio").write_text("in the way")
        return httpx.Response(200, content=MP3)

    openai.http.post("/audio/speech").mock(side_effect=block_the_folder)

    result = openai.call("voice_speak", text="Hello", save_as="audio/hello.mp3")

    assert (result.media[0].data, result.data["path"]) == (MP3, None)
    assert "not saved" in result.content


@pytest.mark.parametrize(
    ("reply", "error", "says"),
    [
        (
            httpx.Response(400, json={"error": {"message": "No such voice"}}),
            UpstreamError,
            "such voice",
        ),
        (httpx.Response(200), UpstreamError, "no audio"),
        (httpx.Response(200, html="<title>Sign in</title>"), UpstreamError, "no audio"),
        (httpx.Response(502), OutcomeUnknown, "once"),
    ],
)
def test_a_failure_is_not_repeated_and_leaves_no_file(openai, reply, error, says):
    route = openai.http.post("/audio/speech").mock(return_value=reply)
    openai.fails("voice_speak", error, says, text="Hello")
    assert route.call_count == 1
    assert not (openai.root / "speech.mp3").exists()


def test_transcribe(openai):
    route = openai.http.post("/audio/transcriptions").respond(
        json={"text": "Book the train to Łódź.", "languages": [{"code": "en"}]}
    )

    data = openai.ok("voice_transcribe", path="memo.m4a")

    form = route.calls.last.request.content
    assert b'name="model"\r\n\r\ngpt-transcribe' in form
    assert b'filename="memo.m4a"\r\nContent-Type: audio/mp4\r\n\r\nrecording' in form
    assert (data["text"], data["language"]) == ("Book the train to Łódź.", "en")
    assert (openai.root / "memo.txt").read_text("utf-8") == data["text"]


def test_a_transcript_too_long_to_show_is_kept_whole(openai):
    text = "word " * 20_000
    openai.http.post("/audio/transcriptions").respond(json={"text": text})
    result = openai.call("voice_transcribe", path="memo.m4a")
    assert result.truncated
    assert result.content.startswith("Saved memo.txt")
    assert (openai.root / "memo.txt").read_text() == text


def test_elevenlabs_speaks_in_the_named_voice(elevenlabs):
    elevenlabs.configure(openai="another-fake-key", elevenlabs_voice="narrator")
    route = elevenlabs.http.post(f"{ELEVENLABS}/v1/text-to-speech/v2").respond(content=MP3)

    data = elevenlabs.ok("voice_speak", text="Hello", provider="elevenlabs")

    request = route.calls.last.request
    assert (request.headers["xi-api-key"], request.headers.get("Authorization")) == (FAKE_KEY, None)
    assert json.loads(request.content) == {"text": "Hello", "model_id": "eleven_multilingual_v2"}
    assert data == {"provider": "elevenlabs", "path": "speech.mp3", "problem": None}


def test_an_elevenlabs_voice_is_never_guessed(elevenlabs):
    elevenlabs.fails("voice_speak", InvalidArguments, "Narrator, old; Narrator", text="Hello")
    elevenlabs.fails("voice_speak", NotFound, "Narrator", text="Hello", voice="Narr")
    elevenlabs.fails("voice_speak", InvalidArguments, "style", text="Hi", voice="v1", style="Calm")


def test_elevenlabs_explains_a_voice_that_the_plan_lacks(elevenlabs):
    body = {"detail": {"status": "payment_required", "message": "Library voices need a paid plan"}}
    elevenlabs.http.post(f"{ELEVENLABS}/v1/text-to-speech/v1").respond(402, json=body)
    elevenlabs.fails("voice_speak", UpstreamError, "paid plan", text="Hello", voice="v1")


def test_elevenlabs_transcribes(elevenlabs):
    (elevenlabs.root / "call.wav").write_bytes(b"RIFF")
    route = elevenlabs.http.post(f"{ELEVENLABS}/v1/speech-to-text").respond(
        json={"text": "Guten Tag.", "language_code": "deu", "words": []}
    )
    data = elevenlabs.ok("voice_transcribe", path="call.wav")
    assert b'name="model_id"\r\n\r\nscribe_v2' in route.calls.last.request.content
    assert (data["text"], data["language"], data["path"]) == ("Guten Tag.", "deu", "call.txt")
