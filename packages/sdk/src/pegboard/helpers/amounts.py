"""Money and token amounts, which never pass through a float."""

from datetime import datetime
from decimal import Context, Decimal
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, PlainSerializer

if TYPE_CHECKING:
    import httpx

# Python's default 28 digits would round a large balance of an 18-decimal token.
EXACT = Context(prec=120)


def plain_number(value: Decimal) -> str:
    """A decimal with no exponent and no trailing zeros."""
    if abs(value.adjusted()) > 400:  # written out, a hostile exponent would fill the memory
        return str(value)
    text = format(value, "f")
    return text.rstrip("0").rstrip(".") if "." in text else text


Amount = Annotated[Decimal, PlainSerializer(plain_number, return_type=str, when_used="json")]


def exact_json(response: "httpx.Response") -> Any:
    """A reply's JSON, with every fractional number as a `Decimal`."""
    return response.json(parse_float=Decimal)


def json_list(response: "httpx.Response") -> list[Any]:
    """`exact_json` of a reply that must be a list. An object would pass for an empty one."""
    rows = exact_json(response)
    if not isinstance(rows, list):
        raise TypeError("the reply is not a list")
    return rows


def to_amount(value: Any) -> Decimal | None:
    """A number or numeric text as a `Decimal`. None and "" are unknown, and stay None."""
    if value is None or value == "":
        return None
    number = Decimal(str(value))
    return number if number.is_finite() else None


def from_base_units(units: int | str, decimals: int) -> Decimal:
    """Whole coins from wei, satoshis or lamports, exactly."""
    return Decimal(int(units)).scaleb(-decimals, EXACT)


def whole(amount: Decimal | None) -> Decimal | None:
    """A large amount without its fraction, which is noise. Unknown stays unknown."""
    return None if amount is None else amount.to_integral_value()


def rounded(figure: Decimal | float | None, places: int = 2) -> float | None:
    """A percentage or a score, which unlike money may be a float. Unknown stays unknown."""
    return None if figure is None else round(float(figure), places)


def percent_change(before: Decimal | None, after: Decimal | None) -> float | None:
    """The change in percent, to two places; None if either side is unknown."""
    if not before or after is None:
        return None
    return rounded((after - before) / abs(before) * 100)


class Candle(BaseModel):
    """One bar. time is when it opens; finished is false while it is still forming."""

    time: datetime
    open: Amount
    high: Amount
    low: Amount
    close: Amount
    volume: Amount | None
    finished: bool = True
