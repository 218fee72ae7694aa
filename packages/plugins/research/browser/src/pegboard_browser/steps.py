"""What `browser_act` can do on a page."""

from typing import TYPE_CHECKING, Any, Literal, Self, cast

from pydantic import BaseModel, Field, model_validator

from pegboard import InvalidArguments, NotFound, UpstreamError
from pegboard_browser.chromium import Visit, summary

if TYPE_CHECKING:
    from playwright.async_api import Locator

WAIT_MILLISECONDS = 5000


class Step(BaseModel):
    """An action on one element, named by its role and name, or by a CSS selector."""

    action: Literal["click", "fill", "select", "check", "uncheck", "press", "wait_for"]
    role: str | None = Field(
        default=None, pattern="^[a-z]+$", description='As in the outline, such as "button".'
    )
    name: str | None = Field(default=None, description="The element's whole name in the outline.")
    css: str | None = Field(default=None, description="A CSS selector, instead of role and name.")
    value: str = Field(
        default="", description='The text to fill, the option to select, or a key such as "Enter".'
    )

    @model_validator(mode="after")
    def check(self) -> Self:
        if bool(self.role) == bool(self.css):
            raise ValueError("give either role or css")
        if self.action in ("select", "press") and not self.value:
            raise ValueError(f"{self.action} needs a value")
        return self


async def take_step(visit: Visit, step: Step) -> None:
    """Take one step, wait for what it sets off, and move to any tab that it opens."""
    from playwright.async_api import Error, TimeoutError

    page = visit.page
    tabs = len(page.context.pages)
    if step.css:
        element = page.locator(f"css={step.css}")
    else:
        element = page.get_by_role(cast(Any, step.role), name=step.name, exact=True)
    try:
        await element.first.wait_for(state="attached", timeout=WAIT_MILLISECONDS)
    except TimeoutError:
        raise NotFound("No element matches. See browser_read's outline for names.") from None
    except Error as error:
        raise InvalidArguments(f"{summary(error)} Correct the step.") from None
    if step.action != "wait_for" and (count := await element.count()) > 1:
        raise InvalidArguments(f"{count} elements match. Name just one, with css if need be.")
    try:
        await perform(element, step)
    except Error as error:
        raise UpstreamError(f"{summary(error)} Check the page before trying again.") from None
    await visit.relay.settle()
    if len(page.context.pages) > tabs:
        visit.page = page.context.pages[-1]


async def perform(element: "Locator", step: Step) -> None:
    match step.action:
        case "click":
            await element.click()
        case "fill":
            await element.fill(step.value)
        case "select":
            await element.select_option(step.value)
        case "check" | "uncheck":
            await element.set_checked(step.action == "check")
        case "press":
            await element.press(step.value)
        case "wait_for":
            await element.first.wait_for(state="visible")
