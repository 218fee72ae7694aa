"""The account's settings, and where its servers are."""

import ssl
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field, SecretStr

from pegboard import Env, NotConfigured, UpstreamError

Security = Literal["tls", "starttls", "none"]
Port = Annotated[int, Field(ge=1, le=65535)]

SILENCE_SECONDS = 25
TLS_PORTS = (465, 993)
SECURITY_HELP = 'Follows from the port by default. "none" sends the password in the clear.'
# A domain's IMAP and SMTP hosts are these names after "imap." and "smtp.".
PROVIDERS = {
    **dict.fromkeys(("gmail.com", "googlemail.com"), "gmail.com"),
    **dict.fromkeys(("icloud.com", "me.com", "mac.com"), "mail.me.com"),
    **dict.fromkeys(
        ("yahoo.com", "yahoo.co.uk", "yahoo.de", "yahoo.fr", "ymail.com"), "mail.yahoo.com"
    ),
    **dict.fromkeys(("fastmail.com", "fastmail.fm"), "fastmail.com"),
    **dict.fromkeys(("zoho.com", "zohomail.com"), "zoho.com"),
    "aol.com": "aol.com",
}


class Config(BaseModel):
    address: Annotated[str, Env("EMAIL_ADDRESS")] = Field(description="Your email address.")
    password: Annotated[SecretStr, Env("EMAIL_PASSWORD")] = Field(
        description="Its password. Most providers want an app password."
    )
    name: str = Field("", description="Your name, as recipients see it.")
    username: str | None = Field(None, description="The login name, if it is not the address.")
    imap_host: str | None = Field(None, description="Known already for the usual providers.")
    imap_port: Port = Field(993, description="The IMAP server's port.")
    imap_security: Security | None = Field(None, description=SECURITY_HELP)
    smtp_host: str | None = Field(None, description="Known already for the usual providers.")
    smtp_port: Port = Field(587, description="The SMTP server's port.")
    smtp_security: Security | None = Field(None, description=SECURITY_HELP)
    trusted_certificate: str | None = Field(
        None, description="A self-signed or private CA certificate to trust as well, as PEM text."
    )

    @property
    def domain(self) -> str:
        return self.address.rpartition("@")[2].lower()

    @property
    def credentials(self) -> tuple[str, str]:
        return self.username or self.address, self.password.get_secret_value()


@dataclass(frozen=True)
class Server:
    protocol: str
    host: str
    port: int
    security: Security

    def failure(self, error: Exception) -> UpstreamError:
        remedy = f"Check {self.protocol}_host, {self.protocol}_port and the network."
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            remedy = "If the user runs that server, they can set trusted_certificate."
        elif "STARTTLS" in str(error):
            remedy = "The password was not sent, since it would have gone in the clear."
        return UpstreamError(f"The session with {self.host} failed ({error}). {remedy}")

    def refused_login(self, error: Exception) -> NotConfigured:
        return NotConfigured(
            f"{self.host} refused the login ({error}). Run `pegboard login email`. Most providers "
            "want an app password."
        )


def imap_server(config: Config) -> Server:
    return _server(config, "imap", config.imap_host, config.imap_port, config.imap_security)


def smtp_server(config: Config) -> Server:
    return _server(config, "smtp", config.smtp_host, config.smtp_port, config.smtp_security)


def _server(
    config: Config, protocol: str, host: str | None, port: int, security: Security | None
) -> Server:
    # A guess such as imap.example.org could hand the password to the wrong machine.
    if not host and config.domain not in PROVIDERS:
        raise NotConfigured(
            f"The servers of {config.domain} are not known. Set {protocol}_host under "
            "[plugins.email] in the config."
        )
    host = host or f"{protocol}.{PROVIDERS[config.domain]}"
    return Server(protocol, host, port, security or ("tls" if port in TLS_PORTS else "starttls"))


def tls_context(config: Config) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if config.trusted_certificate:
        try:
            context.load_verify_locations(cadata=config.trusted_certificate)
        except ssl.SSLError:
            raise NotConfigured(
                "trusted_certificate is not a certificate. Give its PEM text, not a path."
            ) from None
    return context
