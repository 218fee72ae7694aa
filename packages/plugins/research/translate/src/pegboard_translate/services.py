"""DeepL and LibreTranslate behind one interface."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import httpx
from pydantic import BaseModel, Field, SecretStr

from pegboard import (
    Context,
    Env,
    NotConfigured,
    RateLimitExceeded,
    explanation,
    json_list,
    without_none,
)

Formality = Literal["formal", "informal"]
# The plain "more" and "less" fail for a language that makes no such difference.
DEEPL_FORMALITY = {"formal": "prefer_more", "informal": "prefer_less"}
QUOTA_SPENT = 456


class Config(BaseModel):
    deepl_url: str = Field(
        default="https://api-free.deepl.com",
        pattern="^https?://",
        description="DeepL's address. A paid key needs https://api.deepl.com.",
    )
    libretranslate_url: str | None = Field(
        default=None, pattern="^https?://", description="A LibreTranslate server."
    )
    libretranslate_key: Annotated[SecretStr | None, Env("LIBRETRANSLATE_API_KEY")] = Field(
        default=None, description="The LibreTranslate server's key, if it wants one."
    )


class Language(BaseModel):
    code: str
    name: str
    source: bool = Field(description="Text can be translated from it.")
    target: bool = Field(description="Text can be translated into it.")


@dataclass(frozen=True)
class DeepL:
    ctx: Context[Config]
    name = "DeepL"

    async def languages(self) -> list[Language]:
        reply = await self.ask(
            "GET", "/v3/languages", params={"resource": "translate_text"}, cache=86400
        )
        return [
            Language(
                code=row["lang"],
                name=row["name"],
                source=row["usable_as_source"],
                target=row["usable_as_target"],
            )
            for row in json_list(reply)
        ]

    async def translate(
        self, text: str, source: str | None, target: str, formality: Formality | None
    ) -> tuple[str, str]:
        """The translation, and the code of the language that it came from."""
        body = {
            "text": [text],
            "source_lang": source and source.upper(),
            "target_lang": target.upper(),
            "formality": formality and DEEPL_FORMALITY[formality],
        }
        reply = await self.ask("POST", "/v2/translate", json=without_none(body), read_only=True)
        [row] = reply.json()["translations"]
        return row["text"], source or row["detected_source_language"].lower()

    async def ask(self, method: str, path: str, **options: Any) -> httpx.Response:
        url = self.ctx.config.deepl_url.rstrip("/") + path
        reply = await self.ctx.http.request(method, url, accept=(403, QUOTA_SPENT), **options)
        if reply.status_code == 403:
            raise NotConfigured(
                f"DeepL refused the key ({explanation(reply) or 'no reason given'}). A paid key "
                "needs deepl_url set to https://api.deepl.com, and a free one needs it unset. "
                "To change the key, run `pegboard login translate`."
            )
        if reply.status_code == QUOTA_SPENT:
            raise RateLimitExceeded(
                "The DeepL plan's characters are used up. Raise its limit, or wait for the next "
                "billing period."
            )
        return reply


@dataclass(frozen=True)
class LibreTranslate:
    ctx: Context[Config]
    url: str
    name = "LibreTranslate"

    async def languages(self) -> list[Language]:
        rows = json_list(await self.ctx.http.get(f"{self.url}/languages", cache=86400))
        targets = {code for row in rows for code in row["targets"]}
        return [
            Language(
                code=row["code"],
                name=row["name"],
                source=bool(row["targets"]),
                target=row["code"] in targets,
            )
            for row in rows
        ]

    async def translate(
        self, text: str, source: str | None, target: str, formality: Formality | None
    ) -> tuple[str, str]:
        """As DeepL's, but the service knows nothing of formality."""
        key = self.ctx.config.libretranslate_key
        body = {
            "q": text,
            "source": source or "auto",
            "target": target,
            "format": "text",
            "api_key": key and key.get_secret_value(),
        }
        response = await self.ctx.http.post(
            f"{self.url}/translate", json=without_none(body), read_only=True
        )
        reply = response.json()
        return reply["translatedText"], source or reply["detectedLanguage"]["language"]


def chosen_service(ctx: Context[Config]) -> DeepL | LibreTranslate:
    url = ctx.config.libretranslate_url
    if url and not ctx.has_key("deepl_key"):
        return LibreTranslate(ctx, url.rstrip("/"))
    return DeepL(ctx)
