"""The requests to OpenAI and to ElevenLabs."""

from typing import Any, Literal

import httpx
from pydantic import BaseModel, Field

from pegboard import Context, InvalidArguments, only_match, without_none

Provider = Literal["openai", "elevenlabs"]
Upload = tuple[str, bytes, str]


class Config(BaseModel):
    openai_speech_model: str = Field("gpt-4o-mini-tts", description="OpenAI's model for speaking.")
    openai_transcription_model: str = Field(
        "gpt-transcribe", description="OpenAI's model for transcribing."
    )
    openai_voice: str = Field("marin", description="The OpenAI voice to use unless one is named.")
    elevenlabs_speech_model: str = Field(
        "eleven_multilingual_v2", description="ElevenLabs' model for speaking."
    )
    elevenlabs_transcription_model: str = Field(
        "scribe_v2", description="ElevenLabs' model for transcribing."
    )
    # No default, because ElevenLabs retires its stock voices.
    elevenlabs_voice: str | None = Field(
        None, description="The name or id of the ElevenLabs voice to use unless one is named."
    )
    elevenlabs_url: str = Field(
        "https://api.elevenlabs.io",
        description="ElevenLabs' address, which differs by data region.",
    )


async def openai_speech(
    ctx: Context[Config], text: str, voice: str | None, style: str | None
) -> httpx.Response:
    body = {
        "model": ctx.config.openai_speech_model,
        "input": text,
        "voice": voice or ctx.config.openai_voice,
        "instructions": style,
        "response_format": "mp3",
    }
    return await ctx.http.post("/audio/speech", json=without_none(body), auth="openai")


async def openai_transcript(ctx: Context[Config], file: Upload) -> tuple[str, str | None]:
    form = {"model": ctx.config.openai_transcription_model, "response_format": "json"}
    response = await ctx.http.post(
        "/audio/transcriptions", data=form, files={"file": file}, auth="openai"
    )
    reply = response.json()
    languages = reply.get("languages")  # only some models tell
    return reply["text"], languages[0]["code"] if languages else None


async def elevenlabs_speech(
    ctx: Context[Config], text: str, voice: str | None, style: str | None
) -> httpx.Response:
    if style:
        raise InvalidArguments("ElevenLabs takes no style. Leave it out, or use OpenAI.")
    key = await elevenlabs_voice_id(ctx, voice or ctx.config.elevenlabs_voice)
    return await ctx.http.post(
        elevenlabs(ctx, "/v1/text-to-speech/{voice}"),
        path={"voice": key},
        params={"output_format": "mp3_44100_128"},
        json={"text": text, "model_id": ctx.config.elevenlabs_speech_model},
        auth="elevenlabs",
    )


async def elevenlabs_transcript(ctx: Context[Config], file: Upload) -> tuple[str, str | None]:
    response = await ctx.http.post(
        elevenlabs(ctx, "/v1/speech-to-text"),
        data={"model_id": ctx.config.elevenlabs_transcription_model},
        files={"file": file},
        auth="elevenlabs",
    )
    reply = response.json()
    return reply["text"], reply["language_code"]


async def elevenlabs_voice_id(ctx: Context[Config], name: str | None) -> str:
    voices = await elevenlabs_voices(ctx)
    if not name:
        known = "; ".join(voice.get("name") or voice["voice_id"] for voice in voices[:30])
        raise InvalidArguments(f"Name an ElevenLabs voice. The account has: {known or 'none yet'}.")
    found = only_match(name, voices, lambda row: (row.get("name"), row["voice_id"]), what="voice")
    return str(found["voice_id"])


async def elevenlabs_voices(ctx: Context[Config]) -> list[dict[str, Any]]:
    voices, token = [], None
    while True:
        params = {"page_size": 100, "next_page_token": token}
        url = elevenlabs(ctx, "/v2/voices")
        reply = (await ctx.http.get(url, params=params, auth="elevenlabs")).json()
        voices += reply["voices"]
        if not (reply["has_more"] and (token := reply["next_page_token"])):
            return voices


def elevenlabs(ctx: Context[Config], path: str) -> str:
    return ctx.config.elevenlabs_url.rstrip("/") + path
