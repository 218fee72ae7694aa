"""Parcel tracking with UPS, FedEx, USPS and DHL."""

import datetime as dt
import re
from typing import Annotated

from pydantic import BaseModel, Field

from pegboard import (
    Card,
    Context,
    Header,
    InvalidArguments,
    Limit,
    NotConfigured,
    NotFound,
    OAuth,
    Plugin,
    Table,
    utc_now,
)
from pegboard_parcels import carriers
from pegboard_parcels.carriers import DHL, FEDEX, UPS, USPS, Shipment
from pegboard_parcels.formats import FORMATS, Carrier

plugin = Plugin(
    "parcels",
    title="Parcels",
    category="commerce",
    icon="📦",
    keywords=["package", "delivery", "shipment", "courier", "ups", "fedex", "usps", "dhl"],
    evidence="vendor spec",
    auth=[
        OAuth(
            setting="ups",
            url=UPS,
            token_url=f"{UPS}/security/v1/oauth/token",
            optional=True,
            env="UPS",
            help="https://developer.ups.com",
        ),
        OAuth(
            setting="fedex",
            url=FEDEX,
            token_url=f"{FEDEX}/oauth/token",
            secret_in_body=True,
            optional=True,
            env="FEDEX",
            help="https://developer.fedex.com",
        ),
        OAuth(
            setting="usps",
            url=USPS,
            token_url=f"{USPS}/oauth2/v3/token",
            secret_in_body=True,
            optional=True,
            env="USPS",
            help="https://developers.usps.com",
        ),
        Header(
            "DHL-API-Key",
            setting="dhl",
            url=DHL,
            optional=True,
            env="DHL_API_KEY",
            help="https://developer.dhl.com",
        ),
    ],
    private=True,
    instructions="parcels_track works out the carrier itself. If that carrier has no key, give "
    "the user the tracking link instead.",
)

TRACKERS = {
    "ups": carriers.track_ups,
    "fedex": carriers.track_fedex,
    "usps": carriers.track_usps,
    "dhl": carriers.track_dhl,
}
LINKS = {
    "ups": "https://www.ups.com/track?tracknum=",
    "fedex": "https://www.fedex.com/fedextrack/?trknbr=",
    "usps": "https://tools.usps.com/go/TrackConfirmAction?tLabels=",
    "dhl": "https://www.dhl.com/en/express/tracking.html?AWB=",
}

Number = Annotated[str, Field(max_length=100)]


class Identity(BaseModel):
    number: str
    carrier: Carrier | None = Field(description="None for another country's postal service.")
    format: str
    verified: bool = Field(description="Its check digit is right. False if the format has none.")
    url: str | None


class Parcel(Shipment):
    number: str
    carrier: Carrier
    earlier_events: int = Field(description="How many more there are. Raise limit to see them.")
    other_shipments: int = Field(description="Others with this number. The latest one is shown.")
    url: str
    as_of: dt.datetime


@plugin.tool(
    title="Which carrier",
    keywords=["courier", "who is delivering", "shipping company", "valid number", "typo"],
    examples=[{"number": "1Z 999 AA1 01 2345 6784"}],
    view=Card("carrier", ["number", "format", "verified", "url"]),
)
def parcels_carrier(number: Number) -> Identity:
    """Which carrier a tracking number belongs to, and the link to its tracking page.

    Args:
        number: The tracking number. Spaces and dashes do not matter.
    """
    number = compact(number)
    if found := next((form for form in FORMATS if form.accepts(number)), None):
        return Identity(
            number=number,
            carrier=found.carrier,
            format=found.name,
            verified=found.check is not None,
            url=found.carrier and LINKS[found.carrier] + number,
        )
    near = next((form for form in FORMATS if form.fits(number)), None)
    why = (
        f"looks like {near.name}, but its check digit is wrong" if near else "fits no known format"
    )
    raise NotFound(f"{number} {why}. Check it for a typo, or give parcels_track the carrier.")


@plugin.tool(
    title="Track a parcel",
    keywords=[
        "where is my package",
        "delivery",
        "shipment",
        "eta",
        "out for delivery",
        "my order",
        "shipping status",
        "delivered",
    ],
    examples=[{"number": "1Z999AA10123456784"}],
    cache=300,
    view=Table("events"),
)
async def parcels_track(
    ctx: Context, number: Number, carrier: Carrier | None = None, limit: Limit = 10
) -> Parcel:
    """Where a parcel is, when it should arrive, and where it has been.

    Args:
        number: The tracking number.
        carrier: Who carries it. Worked out from the number by default.
        limit: The most events to return.
    """
    number = compact(number)
    carrier = carrier or parcels_carrier(number).carrier
    if not carrier:
        raise InvalidArguments(
            f"{number} is international post from {number[-2:]}. If USPS or DHL delivers it, give "
            "that as the carrier. Otherwise use the postal service's own site."
        )
    url = LINKS[carrier] + number
    if not ctx.has_key(carrier):
        needed = "dhl" if carrier == "dhl" else f"{carrier}_client_id and {carrier}_client_secret"
        raise NotConfigured(
            f"Tracking this parcel needs a key from {carrier.upper()}. Run `pegboard login "
            f"parcels`, or set {needed}. With no key, the user can open {url}"
        )
    shipments = await TRACKERS[carrier](ctx, number)
    if not shipments:
        raise NotFound(f"{carrier.upper()} has no parcel {number}. Check the number and carrier.")
    latest = max(shipments, key=last_seen)
    return Parcel(
        number=number,
        carrier=carrier,
        status=latest.status,
        delivered=latest.delivered,
        expected=None if latest.delivered else latest.expected,
        events=latest.events[:limit],
        earlier_events=len(latest.events[limit:]),
        other_shipments=len(shipments) - 1,
        url=url,
        as_of=utc_now(),
    )


def compact(number: str) -> str:
    number = re.sub(r"[\s-]", "", number).upper()
    if not re.fullmatch(r"[A-Z0-9]+", number):
        raise InvalidArguments(
            "A tracking number has only letters and digits. Give just the number."
        )
    return number


def last_seen(shipment: Shipment) -> dt.date:
    """A shipment with no events yet is the newest."""
    return max((event.time.date() for event in shipment.events), default=dt.date.max)
