"""Each carrier's tracking API. Carriers reuse numbers, so each returns every shipment it has."""

import datetime as dt
from typing import Any

from pydantic import BaseModel, Field

from pegboard import Context, NotFound, ToolError, UpstreamError

UPS = "https://onlinetools.ups.com"
FEDEX = "https://apis.fedex.com"
USPS = "https://apis.usps.com"
DHL = "https://api-eu.dhl.com"


class Event(BaseModel):
    time: dt.datetime = Field(description="With no offset, it is the local time of that place.")
    description: str
    place: str | None


class Shipment(BaseModel):
    status: str = Field(description="In the carrier's words.")
    delivered: bool | None
    expected: dt.date | None = Field(description="The carrier's estimate of the delivery day.")
    events: list[Event] = Field(description="Newest first.")


async def track_ups(ctx: Context, number: str) -> list[Shipment]:
    reply = await ctx.http.get(
        UPS + "/api/track/v1/details/{number}",
        path={"number": number},
        headers={"transId": ctx.call_id, "transactionSrc": "pegboard"},
    )
    shipments = reply.json()["trackResponse"]["shipment"]
    packages = [package for row in shipments for package in row.get("package", [])]
    if not packages:
        warning = shipments[0]["warnings"][0]
        raise refusal("UPS", warning["message"], unknown=warning["code"] == "TW0001")
    # The other boxes of the same consignment may be listed too.
    own = [package for package in packages if package["trackingNumber"] == number]
    return [ups_shipment(package) for package in own or packages]


def ups_shipment(package: dict[str, Any]) -> Shipment:
    dates = {row["type"]: row["date"] for row in package.get("deliveryDate") or []}
    events = [
        Event(
            time=dt.datetime.fromisoformat(
                f"{row['date']}T{row['time']}{row.get('gmtOffset') or ''}"
            ),
            description=row["status"]["description"].strip(),
            place=place(
                row.get("location", {}).get("address", {}), "city", "stateProvince", "countryCode"
            ),
        )
        for row in package["activity"]
    ]
    current = package.get("currentStatus")
    return Shipment(
        status=current["description"].strip() if current else events[0].description,
        delivered="DEL" in dates,
        expected=day(dates.get("RDD") or dates.get("SDD")),  # rescheduled, or scheduled
        events=events,
    )


async def track_fedex(ctx: Context, number: str) -> list[Shipment]:
    wanted = [{"trackingNumberInfo": {"trackingNumber": number}}]
    body = {"includeDetailedScans": True, "trackingInfo": wanted}
    reply = await ctx.http.post(f"{FEDEX}/track/v1/trackingnumbers", json=body, read_only=True)
    rows = reply.json()["output"]["completeTrackResults"][0]["trackResults"]
    if all(row.get("error") for row in rows):
        error = rows[0]["error"]
        raise refusal("FedEx", error["message"], unknown=error["code"].endswith("NOTFOUND"))
    return [fedex_shipment(row) for row in rows if not row.get("error")]


def fedex_shipment(row: dict[str, Any]) -> Shipment:
    dates = {entry["type"]: entry["dateTime"] for entry in row.get("dateAndTimes", [])}
    return Shipment(
        status=row["latestStatusDetail"]["description"],
        delivered=row["latestStatusDetail"]["code"] == "DL",
        expected=day(dates.get("ESTIMATED_DELIVERY")),
        events=[
            Event(
                time=scan["date"],
                description=": ".join(
                    filter(None, [scan["eventDescription"], scan.get("exceptionDescription")])
                ),
                place=place(
                    scan.get("scanLocation", {}), "city", "stateOrProvinceCode", "countryCode"
                ),
            )
            for scan in row.get("scanEvents", [])
        ],
    )


async def track_usps(ctx: Context, number: str) -> list[Shipment]:
    body = [{"trackingNumber": number}]
    reply = await ctx.http.post(f"{USPS}/tracking/v3r2/tracking", json=body, read_only=True)
    rows = reply.json()
    if error := rows[0].get("error"):  # in a 200 or a 207
        raise refusal("USPS", error["message"], unknown=str(error["code"]) == "404")
    return [usps_shipment(row) for row in rows]


def usps_shipment(row: dict[str, Any]) -> Shipment:
    return Shipment(
        status=row["status"],
        delivered=row["statusCategory"] == "Delivered",
        expected=day(row.get("deliveryDateExpectation", {}).get("expectedDeliveryDate")),
        events=[
            Event(
                # eventTimestamp is local time, even when it ends in Z.
                time=event.get("GMTTimestamp") or event["eventTimestamp"].removesuffix("Z"),
                description=event["eventType"],
                place=place(event, "eventCity", "eventState", "eventCountry"),
            )
            for event in row.get("trackingEvents", [])
        ],
    )


async def track_dhl(ctx: Context, number: str) -> list[Shipment]:
    reply = await ctx.http.get(f"{DHL}/track/shipments", params={"trackingNumber": number})
    return [dhl_shipment(row) for row in reply.json()["shipments"]]


def dhl_shipment(row: dict[str, Any]) -> Shipment:
    """DHL's divisions word an event in `description`, in `status` or in both."""
    now = row["status"]
    return Shipment(
        status=now.get("description") or now["status"],
        delivered=None if now["statusCode"] == "unknown" else now["statusCode"] == "delivered",
        expected=day(row.get("estimatedTimeOfDelivery")),
        events=[
            Event(
                time=event["timestamp"],
                description=event.get("description") or event["status"],
                place=place(event.get("location", {}).get("address", {}), "addressLocality"),
            )
            for event in row["events"]
        ],
    )


def refusal(carrier: str, reason: str, *, unknown: bool) -> ToolError:
    """An error that came with a successful status."""
    said = f"{carrier} answered: {reason.rstrip('.')}."
    if unknown:
        return NotFound(f"{said} Check the number and the carrier. A new label can take a day.")
    return UpstreamError(f"{said} Check the number, or try again later.")


def place(address: dict[str, Any], *fields: str) -> str | None:
    return ", ".join(address[field] for field in fields if address.get(field)) or None


def day(text: str | None) -> dt.date | None:
    """The day as the carrier wrote it, with no shift to another zone."""
    return dt.datetime.fromisoformat(text).date() if text else None
