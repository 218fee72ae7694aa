"""Signed requests to S3, and its errors."""

import asyncio
import hashlib
from collections.abc import Container, Mapping
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote, urlencode
from xml.etree import ElementTree

from pydantic import BaseModel, Field, SecretStr

from pegboard import (
    Context,
    Env,
    InvalidArguments,
    NotConfigured,
    UpstreamError,
    explanation,
    in_thread,
    without_none,
)

if TYPE_CHECKING:
    import httpx

REJECTED_KEY = ("InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken")


class Config(BaseModel):
    access_key_id: Annotated[SecretStr, Env("AWS_ACCESS_KEY_ID")] = Field(
        description="The access key's id."
    )
    secret_access_key: Annotated[SecretStr, Env("AWS_SECRET_ACCESS_KEY")] = Field(
        description="The access key's secret."
    )
    session_token: Annotated[SecretStr | None, Env("AWS_SESSION_TOKEN")] = Field(
        default=None, description="The token that goes with a temporary key."
    )
    region: Annotated[str, Env("AWS_REGION")] = Field(
        default="us-east-1", pattern=r"^[A-Za-z0-9_-]+$", description="The region of the buckets."
    )


def address(bucket: str, key: str = "") -> str:
    """`path=` would refuse the empty segments in keys such as "photos/" and "a//b"."""
    if {".", ".."} & set(key.split("/")):
        raise InvalidArguments(
            f"A web address cannot hold the key {key!r}: it would lead to another object. Ask the "
            "user to use the store's own tools."
        )
    return f"/{bucket}/{quote(key)}" if key else f"/{bucket}"


async def send(
    ctx: Context[Config],
    method: str,
    path: str,
    *,
    query: Mapping[str, object] | None = None,
    headers: Mapping[str, str | None] | None = None,
    content: bytes = b"",
    accept: Container[int] = (),
    max_bytes: int = 20_000_000,
) -> "httpx.Response":
    if query:  # the signature needs %20 for a space, where `params=` writes a plus
        path += "?" + urlencode(without_none(query), quote_via=quote)
    digest = await in_thread(hashlib.sha256, content)
    url = ctx.http.build(method, path).url
    signed = await sign(ctx.config, method, url, without_none(headers or {}), digest.hexdigest())
    return await ctx.http.request(
        method,
        path,
        headers=signed,
        content=content,
        accept=accept,
        max_bytes=max_bytes,
        follow_redirects=False,  # a signature is good for one address
    )


async def sign(
    config: Config, method: str, url: "httpx.URL", headers: dict[str, str], body_hash: str
) -> dict[str, str]:
    """The headers, with those of Signature Version 4 added."""
    from awscrt import auth, http  # type: ignore[import-untyped]

    credentials = auth.AwsCredentialsProvider.new_static(
        config.access_key_id.get_secret_value(),
        config.secret_access_key.get_secret_value(),
        config.session_token.get_secret_value() if config.session_token else None,
    )
    settings = auth.AwsSigningConfig(
        credentials_provider=credentials,
        region=config.region,
        service="s3",
        use_double_uri_encode=False,
        should_normalize_uri_path=False,
        signed_body_value=body_hash,
        signed_body_header_type=auth.AwsSignedBodyHeaderType.X_AMZ_CONTENT_SHA_256,
    )
    unsigned = http.HttpHeaders([("Host", url.netloc.decode()), *headers.items()])
    request = http.HttpRequest(method, url.raw_path.decode(), unsigned)
    await asyncio.wrap_future(auth.aws_sign_request(request, settings))
    return dict(request.headers)


def check_response(response: "httpx.Response") -> None:
    if response.is_success:
        return
    if any(f"<Code>{code}</Code>" in response.text for code in REJECTED_KEY):
        raise NotConfigured(
            f"The store rejected the access key: {explanation(response).rstrip('.')}. Run "
            "`pegboard login s3`."
        )
    moved = 300 <= response.status_code < 400
    region = response.headers.get("x-amz-bucket-region")
    if region and (moved or "<Code>AuthorizationHeaderMalformed</Code>" in response.text):
        raise NotConfigured(f'The bucket is in another region. Set region = "{region}" for s3.')
    if moved:
        raise NotConfigured("The bucket is at another address. Check region and base_url for s3.")


def parse(response: "httpx.Response", expected: str) -> ElementTree.Element:
    """A reply's XML without namespaces, which only some stores use."""
    try:
        root = ElementTree.fromstring(response.content)
    except ElementTree.ParseError:
        root = ElementTree.Element("")
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag != expected:
        raise UpstreamError("The reply is not an S3 listing. Check base_url for s3.")
    return root


def fields(element: ElementTree.Element) -> dict[str, str]:
    return {child.tag: child.text or "" for child in element}
