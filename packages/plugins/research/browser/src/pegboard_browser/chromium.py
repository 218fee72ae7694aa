"""A fresh Chromium for one call, cut off from the network."""

import os
import shutil
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field

from pegboard import Context, InvalidArguments, NotConfigured, UpstreamError, shorten, with_scheme
from pegboard_browser.relay import Relay

if TYPE_CHECKING:
    from playwright.async_api import Browser, Page, Playwright

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "chrome")
FLAGS = (
    # What the relay cannot see (WebSockets, preconnects, the browser's own traffic) goes to a
    # proxy that does not exist, loopback included, and no name resolves.
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    # UDP would go around a proxy. Builds differ in which spelling they read.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
    "--no-first-run",
)
# The rest of the environment may hold the user's keys.
KEPT_VARIABLES = ("PATH", "HOME", "LANG", "TZ", "TMPDIR", "TEMP", "SYSTEMROOT", "LOCALAPPDATA")


class Config(BaseModel):
    allow_hosts: list[str] = Field(
        default=[], description="Your own intranet hosts that may be opened, as host or host:port."
    )
    chromium_path: str | None = Field(
        default=None, description="Chromium's or Chrome's program, if it is not on PATH."
    )
    sandbox: bool = Field(
        default=True, description="Use Chromium's sandbox, which some containers do not allow."
    )


@dataclass
class Visit:
    page: "Page"
    relay: Relay


@asynccontextmanager
async def open_page(
    ctx: Context[Config], url: str, *, may_send: bool = False
) -> AsyncIterator[Visit]:
    """Load a page and let it settle. With `may_send` it may also POST, PUT and so on."""
    address = web_address(url)
    try:
        from playwright.async_api import Error, async_playwright
    except ImportError:
        raise NotConfigured(
            'The browser needs Playwright. Run `pip install "pegboard-browser[playwright]"`.'
        ) from None
    program = find_chromium(ctx.config)
    async with AsyncExitStack() as stack:
        playwright = await stack.enter_async_context(async_playwright())
        browser = await stack.enter_async_context(await launch(playwright, program, ctx.config))
        relay = Relay(ctx, await browser.new_browser_cdp_session(), may_send=may_send)
        await relay.start()
        stack.callback(relay.stop)
        try:
            profile = await browser.new_context(accept_downloads=False, service_workers="block")
            page = await profile.new_page()
            await page.goto(address, wait_until="domcontentloaded")
            await relay.settle()
            yield Visit(page, relay)
        except Error as error:
            raise relay.navigation_error or UpstreamError(
                f"Chromium could not show the page ({summary(error)}). Try web_fetch."
            ) from None


def web_address(url: str) -> str:
    """Chromium would open file:, chrome: and the like by itself, without a request."""
    url = with_scheme(url)
    if not url.lower().startswith(("http://", "https://")):
        raise InvalidArguments("That is not a web address. Give one that starts with https://.")
    return url


def find_chromium(config: Config) -> str:
    names = [os.path.expanduser(config.chromium_path)] if config.chromium_path else PROGRAMS
    if program := next(filter(None, map(shutil.which, names)), None):
        return program
    raise NotConfigured(
        "Chromium was not found. Install it, or set chromium_path in [plugins.browser]."
    )


async def launch(playwright: "Playwright", program: str, config: Config) -> "Browser":
    from playwright.async_api import Error

    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    try:
        return await playwright.chromium.launch(
            executable_path=program,
            args=FLAGS,
            env={name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ},
            chromium_sandbox=config.sandbox and not is_root,  # it will not start so as root
        )
    except Error as error:
        raise NotConfigured(
            f"{program} did not start ({summary(error)}). Check chromium_path in "
            "[plugins.browser] or, where the system forbids its sandbox, set sandbox = false."
        ) from None


def summary(error: Exception) -> str:
    """Playwright's message, without its log."""
    return shorten(str(error).partition("\n")[0], 300)
