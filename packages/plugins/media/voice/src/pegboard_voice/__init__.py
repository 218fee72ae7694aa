"""Speech from text and text from speech, with OpenAI or ElevenLabs."""

from pathlib import PurePath
from typing import Annotated, get_args

from pydantic import BaseModel, Field

from pegboard import (
    Bearer,
    Context,
    Header,
    InvalidArguments,
    Media,
    NotConfigured,
    Plugin,
    Reply,
    ToolError,
    UpstreamError,
)
from pegboard_voice import services
from pegboard_voice.services import Config, Provider

plugin = Plugin(
    "voice",
    title="Voice",
    category="media",
    icon="🎙️",
    keywords=["audio", "speech", "sound", "openai", "elevenlabs"],
    evidence="vendor spec",
    config=Config,
    needs_one_of=["openai", "elevenlabs"],
    base_url="https://api.openai.com/v1",
    network=["{elevenlabs_url}"],
    auth=[
        Bearer(
            setting="openai",
            optional=True,
            env="OPENAI_API_KEY",
            help="https://platform.openai.com/api-keys",
        ),
        Header(
            "xi-api-key",
            setting="elevenlabs",
            url="{elevenlabs_url}",
            optional=True,
            env="ELEVENLABS_API_KEY",
            help="https://elevenlabs.io/app/settings/api-keys",
        ),
    ],
    files="write",
    instructions="Each call costs the user money. A transcript is saved, so read that file "
    "rather than transcribing the same recording again.",
)

SPEAKERS = {"openai": services.openai_speech, "elevenlabs": services.elevenlabs_speech}
LISTENERS = {"openai": services.openai_transcript, "elevenlabs": services.elevenlabs_transcript}
RECORDING_TYPES = {
    ".flac": "audio/flac",
    ".m4a": "audio/mp4",
    ".mp3": "audio/mpeg",
    ".mp4": "video/mp4",
    ".mpeg": "video/mpeg",
    ".mpga": "audio/mpeg",
    ".ogg": "audio/ogg",
    ".wav": "audio/wav",
    ".webm": "audio/webm",
}

Text = Annotated[str, Field(pattern=r"\S", max_length=4096)]


class Saved(BaseModel):
    provider: Provider
    path: str | None = Field(description="Where it was saved. None if that failed.")
    problem: str | None = Field(description="Why it was not saved.")

    def summary(self) -> str:
        return f"Saved {self.path}" if self.path else f"Included, but not saved: {self.problem}"


class Transcript(Saved):
    text: str
    language: str | None = Field(description="The ISO 639 code of the language that was heard.")


@plugin.tool(
    title="Read aloud",
    effect="write",
    keywords=[
        "text to speech",
        "tts",
        "narrate",
        "voiceover",
        "say this",
        "pronounce",
        "out loud",
        "mp3",
        "speak",
        "audiobook",
    ],
    examples=[{"text": "The next train leaves at nine.", "save_as": "announcement.mp3"}],
    timeout=300,
)
async def voice_speak(
    ctx: Context[Config],
    text: Text,
    save_as: str = "speech.mp3",
    voice: str | None = None,
    style: Text | None = None,
    provider: Provider | None = None,
) -> Reply[Saved]:
    """Read text aloud, and save it as an audio file. This costs money.

    Args:
        text: What to say.
        save_as: A path ending in .mp3. A number is added if it is taken.
        voice: An OpenAI voice such as "cedar", or the name or id of an ElevenLabs one.
        style: How to say it, such as "calm and slow". OpenAI only.
        provider: The service to use. The first that has a key by default.
    """
    provider = choose_provider(ctx, provider)
    await check_target(ctx, save_as, ".mp3")
    reply = await SPEAKERS[provider](ctx, text, voice, style)
    audio, kind = reply.content, reply.headers.get("Content-Type", "")
    if not audio or kind.startswith(("text/", "application/json")):
        raise UpstreamError("The service sent no audio. Try again later.")
    saved = await save(ctx, provider, save_as, audio)
    return Reply(saved.summary(), saved, [Media(audio, "audio/mpeg")])


@plugin.tool(
    title="Transcribe a recording",
    effect="write",
    keywords=[
        "speech to text",
        "voice memo",
        "dictation",
        "interview",
        "meeting",
        "whisper",
        "transcript",
        "voice message",
        "podcast",
    ],
    examples=[{"path": "memo.m4a"}],
    timeout=600,
)
async def voice_transcribe(
    ctx: Context[Config], path: str, save_as: str | None = None, provider: Provider | None = None
) -> Reply[Transcript]:
    """Write down what is said in an audio or video file, and save the text. This costs money.

    Args:
        path: The recording, such as an MP3, M4A, WAV or MP4 file.
        save_as: A path ending in .txt. Beside the recording by default.
        provider: The service to use. The first that has a key by default.
    """
    provider, source = choose_provider(ctx, provider), PurePath(path)
    if not (kind := RECORDING_TYPES.get(source.suffix.lower())):
        raise InvalidArguments(f"{path} is not a recording. Use {', '.join(RECORDING_TYPES)}.")
    audio = await ctx.files.read(path)
    save_as = save_as or str(source.with_suffix(".txt"))
    await check_target(ctx, save_as, ".txt")
    text, language = await LISTENERS[provider](ctx, (source.name, audio, kind))
    saved = await save(ctx, provider, save_as, text.encode())
    return Reply(
        f"{saved.summary()}\n\n{text or 'No speech was heard.'}",
        Transcript(**dict(saved), text=text, language=language),
    )


def choose_provider(ctx: Context[Config], wanted: Provider | None) -> Provider:
    choices: tuple[Provider, ...] = (wanted,) if wanted else get_args(Provider)
    for provider in choices:
        if ctx.has_key(provider):
            return provider
    raise NotConfigured(
        f"This needs a key. Run `pegboard login voice`, or set {' or '.join(choices)}."
    )


async def check_target(ctx: Context[Config], path: str, suffix: str) -> None:
    if PurePath(path).suffix.lower() != suffix:
        raise InvalidArguments(f"{path} would hold the wrong kind of data. End it in {suffix}.")
    await ctx.files.check_writable(path)


async def save(ctx: Context[Config], provider: Provider, path: str, data: bytes) -> Saved:
    """The result is paid for, so a full disk must not fail the call that carries it."""
    try:
        file = await ctx.files.write_new(path, data)
    except ToolError as error:
        return Saved(provider=provider, path=None, problem=error.message)
    return Saved(provider=provider, path=file.path, problem=None)
