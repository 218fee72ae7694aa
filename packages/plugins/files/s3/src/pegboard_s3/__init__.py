"""Objects in Amazon S3, and in stores that speak its protocol."""

import datetime as dt
import mimetypes
from pathlib import PurePosixPath
from typing import Annotated, Literal
from urllib.parse import unquote_plus

from pydantic import BaseModel, Field

from pegboard import (
    Card,
    Context,
    Cursor,
    InvalidArguments,
    Limit,
    NotFound,
    OutputTooLarge,
    Page,
    Plugin,
    Table,
    in_thread,
    page_text,
    text_encoding,
)
from pegboard_s3.service import Config, address, check_response, fields, parse, send

plugin = Plugin(
    "s3",
    title="S3 storage",
    category="files",
    icon="🪣",
    keywords=["aws", "bucket", "cloud storage", "object store", "r2", "minio"],
    evidence="real server",
    config=Config,
    base_url="https://s3.{region}.amazonaws.com",
    check_response=check_response,
    files="write",
    private=True,
    instructions="In s3://media/2026/a.jpg the bucket is media and the key is 2026/a.jpg. Keys "
    "must be exact, so take them from s3_list. A deleted or replaced object is gone for good "
    "unless its bucket keeps versions.",
)

MAX_DOWNLOAD_BYTES = 200_000_000
TRANSFER_SECONDS = 300

Bucket = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$", max_length=255)]
Key = Annotated[str, Field(min_length=1, max_length=1024)]


class Entry(BaseModel):
    name: str = Field(description="A bucket's name, a folder's prefix or an object's whole key.")
    kind: Literal["bucket", "folder", "object"]
    bytes: int | None = None
    modified: dt.datetime | None = None


class Text(BaseModel):
    key: str
    bytes: int = Field(description="The size of the whole object.")
    text: str
    next_cursor: str | None


class Transfer(BaseModel):
    bucket: str
    key: str
    path: str
    bytes: int


class Deleted(BaseModel):
    bucket: str
    key: str
    recoverable: bool = Field(description="The bucket kept the object as an earlier version.")


@plugin.tool(
    title="List buckets and objects",
    keywords=["browse", "what is stored", "backups", "ls", "keys"],
    examples=[{"bucket": "reports", "prefix": "2026/"}],
    view=Table("items"),
)
async def s3_list(
    ctx: Context[Config],
    bucket: Bucket | None = None,
    prefix: Annotated[str, Field(max_length=1024)] = "",
    recursive: bool = False,
    limit: Limit = 50,
    cursor: Cursor = None,
) -> Page[Entry]:
    """See the files and folders in a bucket or, with no bucket, the buckets.

    Args:
        bucket: The bucket's name.
        prefix: Only names that start with this. End it with "/" to look inside a folder.
        recursive: List every object below, instead of folders.
    """
    if not bucket:
        listing = parse(await send(ctx, "GET", "/"), "ListAllMyBucketsResult")
        names = (fields(element)["Name"] for element in listing.iterfind("Buckets/Bucket"))
        buckets = [Entry(name=name, kind="bucket") for name in names if name.startswith(prefix)]
        return Page[Entry].of(buckets, limit, cursor)

    query = {
        "list-type": 2,
        "prefix": prefix or None,
        "delimiter": None if recursive else "/",
        "max-keys": limit,
        "continuation-token": cursor or None,
        "encoding-type": "url",  # a key may hold characters that XML cannot
    }
    listing = parse(await send(ctx, "GET", address(bucket), query=query), "ListBucketResult")
    about = fields(listing)
    decode = unquote_plus if about.get("EncodingType") == "url" else str
    folders = [
        Entry(name=decode(row["Prefix"]), kind="folder")
        for row in map(fields, listing.iterfind("CommonPrefixes"))
    ]
    objects = [
        Entry.model_validate(
            {
                "name": decode(row["Key"]),
                "kind": "object",
                "bytes": row["Size"],
                "modified": row["LastModified"],
            }
        )
        for row in map(fields, listing.iterfind("Contents"))
    ]
    more = about["IsTruncated"] == "true"
    return Page[Entry](
        items=folders + objects, next_cursor=about["NextContinuationToken"] if more else None
    )


@plugin.tool(
    title="Read an object",
    keywords=["open", "show", "contents", "log", "cat"],
    examples=[{"bucket": "reports", "key": "2026/summary.txt"}],
    view=Card("key"),
)
async def s3_read(ctx: Context[Config], bucket: Bucket, key: Key, cursor: Cursor = None) -> Text:
    """Read a text file that is stored in a bucket. A long one comes in parts.

    Args:
        bucket: The bucket's name.
        key: The object's whole key.
    """
    try:
        data = (await send(ctx, "GET", address(bucket, key))).content
    except OutputTooLarge:
        raise OutputTooLarge(f"{key} is too large to read here. Use s3_download.") from None
    if not (encoding := await in_thread(text_encoding, data)):
        raise InvalidArguments(f"{key} is not text. Save it with s3_download.")
    text, next_cursor = page_text(data.decode(encoding, "replace"), cursor)
    return Text(key=key, bytes=len(data), text=text, next_cursor=next_cursor)


@plugin.tool(
    title="Download an object",
    effect="destructive",
    keywords=["fetch", "restore", "get", "pull", "local copy"],
    examples=[{"bucket": "reports", "key": "2026/summary.txt"}],
    timeout=TRANSFER_SECONDS,
    suggest_allow={"overwrite": [False]},
    view=Card("path"),
)
async def s3_download(
    ctx: Context[Config], bucket: Bucket, key: Key, path: str | None = None, overwrite: bool = False
) -> Transfer:
    """Save a file from a bucket into a granted folder.

    Args:
        bucket: The bucket's name.
        key: The object's whole key.
        path: The file to save it as. By default, the last part of the key.
        overwrite: Replace the local file if it exists.
    """
    path = path or f"./{PurePosixPath(key).name}"  # a bare "~" would mean the home folder
    await ctx.files.check_writable(path)  # before a long transfer, not after
    if not overwrite and await ctx.files.stat(path):
        raise InvalidArguments(f"{path} already exists. Pick another path, or set overwrite.")
    reply = await send(ctx, "GET", address(bucket, key), max_bytes=MAX_DOWNLOAD_BYTES)
    saved = await ctx.files.write(path, reply.content, overwrite=overwrite)
    return Transfer(bucket=bucket, key=key, path=saved.path, bytes=saved.size)


@plugin.tool(
    title="Upload a file",
    effect="destructive",
    keywords=["back up", "put", "push", "publish", "archive"],
    examples=[{"path": "summary.txt", "bucket": "reports", "key": "2026/summary.txt"}],
    timeout=TRANSFER_SECONDS,
    view=Card("key"),
)
async def s3_upload(
    ctx: Context[Config], path: str, bucket: Bucket, key: Key, overwrite: bool = False
) -> Transfer:
    """Copy a file from a granted folder into a bucket.

    Args:
        path: The local file.
        bucket: The bucket's name.
        key: The object's whole key. If it ends in "/", the file's name is added.
        overwrite: Replace the object if it exists.
    """
    key += PurePosixPath(path).name if key.endswith("/") else ""
    target, data = address(bucket, key), await ctx.files.read(path)
    taken = InvalidArguments(
        f"{key} is already in {bucket}, and was left as it is. Pick another key, or set overwrite."
    )
    # Some stores ignore If-None-Match, so look first. A key that may only write gets a 403.
    if not overwrite and (await send(ctx, "HEAD", target, accept=(403, 404))).is_success:
        raise taken
    kind, packing = mimetypes.guess_type(key)
    headers = {
        "Content-Type": kind if kind and not packing else "application/octet-stream",
        "If-None-Match": None if overwrite else "*",
    }
    reply = await send(ctx, "PUT", target, headers=headers, content=data, accept=(412,))
    if not reply.is_success:
        raise taken
    return Transfer(bucket=bucket, key=key, path=path, bytes=len(data))


@plugin.tool(
    title="Delete an object",
    effect="destructive",
    keywords=["remove", "erase", "clean up", "rm", "free space"],
    examples=[{"bucket": "reports", "key": "2026/summary.txt"}],
)
async def s3_delete(ctx: Context[Config], bucket: Bucket, key: Key) -> Deleted:
    """Delete one file from a bucket.

    Args:
        bucket: The bucket's name.
        key: The object's whole key.
    """
    target = address(bucket, key)
    # Deleting a key that is not there succeeds, which would hide a misspelling.
    found = await send(ctx, "HEAD", target, accept=(403, 404))
    if found.status_code == 404:
        raise NotFound(f"{bucket} has no {key}, so nothing was deleted. Look with s3_list.")
    reply = await send(ctx, "DELETE", target)
    # With versioning suspended, the marker takes the place of an object that has no version.
    versioned = found.headers.get("x-amz-version-id", "null") != "null"
    marked = reply.headers.get("x-amz-delete-marker") == "true"
    return Deleted(bucket=bucket, key=key, recoverable=versioned and marked)
