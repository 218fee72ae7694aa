"""The ways a service takes its key. The host attaches it; the plugin never sees it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict, Unpack

from pegboard.core.manifest import AuthSpec


class KeyOptions(TypedDict, total=False):
    """What every kind of key accepts.

    Attributes:
        env: The service's usual environment variable.
        help: Where a person gets the key.
        setting: Its name in the user's config; "token" by default.
        optional: The plugin works without it. Ask `ctx.has_key()`.
        url: The service that gets it, if not `base_url`. May be "{a_setting}".
    """

    env: str
    help: str
    setting: str
    optional: bool
    url: str


def Bearer(**options: Unpack[KeyOptions]) -> AuthSpec:
    """Send the key as `Authorization: Bearer KEY`."""
    return AuthSpec("bearer", **options)


def Basic(user: str, **options: Unpack[KeyOptions]) -> AuthSpec:
    """Send the key as an HTTP Basic password. `user` is a name, or "{a_setting}"."""
    return AuthSpec("basic", name=user, **options)


def Header(name: str, template: str = "{}", **options: Unpack[KeyOptions]) -> AuthSpec:
    """Send the key in a header, such as `Header("Authorization", "Bot {}")`."""
    return AuthSpec("header", name=name, template=template, **options)


def QueryKey(name: str, **options: Unpack[KeyOptions]) -> AuthSpec:
    """Send the key as a query parameter."""
    return AuthSpec("query", name=name, **options)


def PathKey(template: str, **options: Unpack[KeyOptions]) -> AuthSpec:
    """Put the key in the path, straight after the service's address: `PathKey("/bot{}")`."""
    return AuthSpec("path", template=template, **options)


def OAuth(
    *,
    token_url: str,
    authorize_url: str | None = None,
    scopes: Sequence[str] = (),
    authorize_params: Mapping[str, str] | None = None,
    secret_in_body: bool = False,
    header: str = "Authorization",
    template: str = "Bearer {}",
    client_id_header: str | None = None,
    **options: Unpack[KeyOptions],
) -> AuthSpec:
    """Send an OAuth access token that the host obtains and refreshes.

    The user's own app is named by the settings `client_id` and `client_secret`, or by
    `ENV_CLIENT_ID` and `ENV_CLIENT_SECRET` where `env="ENV"`. With `setting="ups"` they are
    `ups_client_id` and `ups_client_secret`.

    Args:
        token_url: The token endpoint. May hold "{a_setting}".
        authorize_url: Where a person signs in. Without it, client credentials are used.
        scopes: What to ask for.
        authorize_params: Further query parameters for the sign-in page.
        secret_in_body: The service wants the client's id and secret in the form, not as Basic.
        header: The header that carries the token.
        template: How the token is written in it.
        client_id_header: A header in which the service also wants the client id.
    """
    flow = {
        "token_url": token_url,
        "authorize_url": authorize_url,
        "scopes": list(scopes),
        "authorize_params": dict(authorize_params or {}),
        "secret_in_body": secret_in_body,
        "client_id_header": client_id_header,
    }
    return AuthSpec("oauth", name=header, template=template, oauth=flow, **options)


@dataclass(frozen=True)
class Env:
    """Lets a setting come from a variable: `password: Annotated[SecretStr, Env("IMAP_PASS")]`."""

    name: str

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        return {**handler(schema), "env": self.name}
