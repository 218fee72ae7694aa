"""Making and editing pictures with OpenAI's image API, or one like it."""

import base64
from pathlib import PurePath
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from pegboard import (
    Bearer,
    Context,
    InvalidArguments,
    Media,
    Plugin,
    Reply,
    ToolError,
    UpstreamError,
)


class Config(BaseModel):
    model: str = Field("gpt-image-2", description="The image model.")


plugin = Plugin(
    "images",
    title="Images",
    category="media",
    icon="🎨",
    keywords=["picture", "photo", "art", "openai", "dall-e"],
    evidence="vendor spec",
    config=Config,
    base_url="https://api.openai.com/v1",
    auth=Bearer(env="OPENAI_API_KEY", help="https://platform.openai.com/api-keys"),
    files="write",
    instructions="Each picture costs the user money, and high quality costs the most. Make one "
    "unless asked for more, and tell the user where it was saved.",
)

FORMATS = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp"}
SIZES = {"auto": "auto", "square": "1024x1024", "landscape": "1536x1024", "portrait": "1024x1536"}
LARGEST_REPLY = 200_000_000  # it is paid for by the time it arrives

Prompt = Annotated[str, Field(pattern=r"\S", max_length=32_000)]
Shape = Literal["auto", "square", "landscape", "portrait"]
Quality = Literal["low", "medium", "high"]


class Picture(BaseModel):
    path: str | None = Field(description="Where it was saved. None if that failed.")
    problem: str | None = Field(None, description="Why it was not saved.")


class Pictures(BaseModel):
    model: str
    pictures: list[Picture]


@plugin.tool(
    title="Make a picture",
    effect="write",
    keywords=["draw", "illustration", "logo", "artwork", "poster", "icon", "create a photo"],
    examples=[{"prompt": "A lighthouse at dawn, in watercolour", "save_as": "lighthouse.png"}],
    timeout=300,
)
async def images_generate(
    ctx: Context[Config],
    prompt: Prompt,
    save_as: str = "image.png",
    shape: Shape = "auto",
    quality: Quality = "medium",
    transparent: bool = False,
    count: Annotated[int, Field(ge=1, le=4)] = 1,
) -> Reply[Pictures]:
    """Make a picture from a description, and save it. This costs money.

    Args:
        prompt: What it should show, and in what style.
        save_as: A path ending in .png, .jpg or .webp. A number is added if it is taken.
        shape: Its proportions.
        quality: Higher is slower and costs more.
        transparent: Leave the background see-through. Not for .jpg.
        count: How many versions to make.
    """
    if transparent and image_format(save_as) == "jpeg":
        raise InvalidArguments("A JPEG cannot be transparent. Save it as .png or .webp.")
    body = options(ctx, prompt, save_as, shape, quality) | {"n": count}
    if transparent:
        body["background"] = "transparent"
    return await make(ctx, "/images/generations", save_as, json=body)


@plugin.tool(
    title="Edit a picture",
    effect="write",
    keywords=["retouch", "remove object", "photoshop", "restyle", "replace background", "photo"],
    examples=[{"images": ["lighthouse.png"], "prompt": "Make it night", "save_as": "night.png"}],
    timeout=300,
)
async def images_edit(
    ctx: Context[Config],
    images: Annotated[list[str], Field(min_length=1, max_length=16)],
    prompt: Prompt,
    save_as: str = "edited.png",
    mask: str | None = None,
    shape: Shape = "auto",
    quality: Quality = "medium",
) -> Reply[Pictures]:
    """Change or combine pictures as described, and save the result as a new file. This costs money.

    Args:
        images: The paths of the pictures to start from.
        prompt: What to change.
        save_as: A path ending in .png, .jpg or .webp. A number is added if it is taken.
        mask: A PNG the size of the first picture, transparent where it should change.
        shape: The result's proportions.
        quality: Higher is slower and costs more.
    """
    field = "image[]" if len(images) > 1 else "image"
    files = [(field, await upload(ctx, path)) for path in images]
    if mask:
        files.append(("mask", await upload(ctx, mask)))
    form = options(ctx, prompt, save_as, shape, quality)
    return await make(ctx, "/images/edits", save_as, data=form, files=files)


def options(
    ctx: Context[Config], prompt: str, path: str, shape: Shape, quality: Quality
) -> dict[str, Any]:
    return {
        "model": ctx.config.model,
        "prompt": prompt,
        "size": SIZES[shape],
        "quality": quality,
        "output_format": image_format(path),
    }


async def make(ctx: Context[Config], endpoint: str, path: str, **request: Any) -> Reply[Pictures]:
    await ctx.files.check_writable(path)
    rows = (await ctx.http.post(endpoint, max_bytes=LARGEST_REPLY, **request)).json()["data"]
    kind = f"image/{image_format(path)}"
    media = [Media(base64.b64decode(row["b64_json"]), kind) for row in rows if row.get("b64_json")]
    if not media:
        links = " ".join(row["url"] for row in rows)
        raise UpstreamError(
            f"The service sent only links, which may expire. Give them to the user: {links}"
            if links
            else "The service sent no picture. Try another description."
        )
    pictures = [await save(ctx, path, item.data) for item in media]
    lines = (
        f"Saved {item.path}" if item.path else f"Made and attached, but not saved: {item.problem}"
        for item in pictures
    )
    return Reply("\n".join(lines), Pictures(model=ctx.config.model, pictures=pictures), media)


async def save(ctx: Context[Config], path: str, data: bytes) -> Picture:
    """The picture is paid for, so a full disk must not fail the call that carries it."""
    try:
        return Picture(path=(await ctx.files.write_new(path, data)).path, problem=None)
    except ToolError as error:
        return Picture(path=None, problem=error.message)


async def upload(ctx: Context[Config], path: str) -> tuple[str, bytes, str]:
    kind = f"image/{image_format(path)}"
    return PurePath(path).name, await ctx.files.read(path), kind


def image_format(path: str) -> str:
    if not (name := FORMATS.get(PurePath(path).suffix.lower())):
        raise InvalidArguments(f"{path} is not a picture's name. Use .png, .jpg or .webp.")
    return name
