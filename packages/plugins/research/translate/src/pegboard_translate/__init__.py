"""Translation through DeepL or LibreTranslate."""

from typing import Annotated

from pydantic import BaseModel, Field

from pegboard import Card, Context, Header, NotFound, Plugin, Table, did_you_mean, fold
from pegboard_translate.services import Config, Formality, Language, chosen_service

plugin = Plugin(
    "translate",
    title="Translate",
    category="research",
    icon="🗣️",
    keywords=["deepl", "libretranslate", "translation", "foreign language"],
    evidence="vendor spec",
    config=Config,
    needs_one_of=["deepl_key", "libretranslate_url"],
    auth=Header(
        "Authorization",
        "DeepL-Auth-Key {}",
        setting="deepl_key",
        env="DEEPL_AUTH_KEY",
        url="{deepl_url}",
        help="https://www.deepl.com/your-account/keys",
        optional=True,
    ),
    network=["{libretranslate_url}"],
    instructions="Name languages in English or by code. Each character counts against the user's "
    "plan, so send only the text that needs translating.",
)


class Translation(BaseModel):
    text: str
    source: str
    target: str
    other_targets: list[str] = Field(description="Further variants of the language asked for.")
    service: str


class Languages(BaseModel):
    service: str
    languages: list[Language]


@plugin.tool(
    title="Translate text",
    keywords=[
        "how do you say",
        "what does this mean",
        "in english",
        "spanish",
        "french",
        "german",
        "italian",
        "portuguese",
        "chinese",
        "japanese",
        "korean",
        "russian",
        "arabic",
        "hindi",
    ],
    examples=[{"text": "Where is the station?", "target": "German"}],
    view=Card("text"),
)
async def translate_text(
    ctx: Context[Config],
    text: Annotated[str, Field(min_length=1, max_length=20_000)],
    target: str,
    source: str | None = None,
    formality: Formality | None = None,
) -> Translation:
    """Translate text into another language.

    Args:
        text: What to translate.
        target: The language wanted: a name such as "German", or a code such as "pt-BR".
        source: The language that it is in. Detected by default.
        formality: How to address the reader, where the language differs. DeepL only.
    """
    service = chosen_service(ctx)
    known = await service.languages()
    target, *others = codes_for(target, [language for language in known if language.target])
    if source:
        source = codes_for(source, [language for language in known if language.source])[0]
    translated, source = await service.translate(text, source, target, formality)
    return Translation(
        text=translated, source=source, target=target, other_targets=others, service=service.name
    )


@plugin.tool(
    title="Translation languages",
    keywords=["supported", "available", "language codes", "dialects"],
    examples=[{}],
    view=Table("languages"),
)
async def translate_languages(ctx: Context[Config]) -> Languages:
    """List the languages that text can be translated from and into."""
    service = chosen_service(ctx)
    return Languages(service=service.name, languages=await service.languages())


def codes_for(name: str, languages: list[Language]) -> list[str]:
    """The language of that code or name, then its variants: "en" also gives "en-US".

    A looser match would not do: "hi" is not Chinese, although the name holds it.
    """
    wanted = fold(name).replace("_", "-")
    exact = [item.code for item in languages if wanted in (fold(item.code), fold(item.name))]
    variants = [
        item.code
        for item in languages
        if fold(item.code).startswith(f"{wanted}-") or fold(item.name).startswith(f"{wanted} (")
    ]
    if not exact and not variants:
        hint = did_you_mean(name, [item.name for item in languages])
        raise NotFound(f"{name!r} is not offered.{hint or ' See translate_languages.'}")
    return exact + variants
