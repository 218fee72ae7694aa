"""What the tools return, and how Shopify's objects become it."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, TypeVar

from pydantic import BaseModel, Field

from pegboard import Amount, Page

T = TypeVar("T")


class Variant(BaseModel):
    id: str
    title: str
    sku: str | None
    price: Amount
    available: int | None = Field(description="In all locations. None if stock is not tracked.")


class Product(BaseModel):
    id: str
    title: str
    vendor: str
    currency: str
    variant_count: int | None
    variants: list[Variant] = Field(description="The first ten.")


class Level(BaseModel):
    location: str
    location_id: str
    available: int


class Stock(BaseModel):
    variant_id: str
    name: str
    levels: list[Level]


class StockChange(BaseModel):
    name: str
    location: str
    before: int
    available: int


class Order(BaseModel):
    id: str
    name: str
    created: datetime
    cancelled: datetime | None
    payment: str | None
    fulfilment: str
    total: Amount = Field(description="After edits and returns.")
    currency: str


class Line(BaseModel):
    name: str
    sku: str | None
    quantity: int
    unfulfilled: int
    unit_price: Amount = Field(description="Before discounts, in the order's currency.")


class Tracking(BaseModel):
    company: str | None
    number: str | None
    url: str | None


class Shipment(BaseModel):
    id: str
    status: str
    tracking: list[Tracking]


class OrderDetails(Order):
    note: str | None
    email: str | None
    ship_to: list[str] | None
    lines: Page[Line]
    shipments: list[Shipment]


class Fulfilled(BaseModel):
    order: str
    location: str
    shipment: Shipment
    customer_notified: bool
    not_shipped: list[str] = Field(description="Parts of the order that are still waiting.")


def to_page(connection: dict[str, Any], convert: Callable[[Any], T]) -> Page[T]:
    info = connection["pageInfo"]
    return Page(
        items=[convert(node) for node in connection["nodes"]],
        next_cursor=info["endCursor"] if info["hasNextPage"] else None,
    )


def to_product(node: dict[str, Any], currency: str) -> Product:
    return Product(
        id=node["id"],
        title=node["title"],
        vendor=node["vendor"],
        currency=currency,
        variant_count=node["variantsCount"] and node["variantsCount"]["count"],
        variants=[
            Variant(
                id=row["id"],
                title=row["title"],
                sku=row["sku"] or None,
                price=row["price"],
                available=row["inventoryQuantity"] if row["inventoryItem"]["tracked"] else None,
            )
            for row in node["variants"]["nodes"]
        ],
    )


def to_level(node: dict[str, Any]) -> Level:
    return Level(
        location=node["location"]["name"],
        location_id=node["location"]["id"],
        available=node["quantities"][0]["quantity"],
    )


def to_order(node: dict[str, Any]) -> Order:
    total, payment = node["currentTotalPriceSet"]["shopMoney"], node["displayFinancialStatus"]
    return Order(
        id=node["id"],
        name=node["name"],
        created=node["createdAt"],
        cancelled=node["cancelledAt"],
        payment=payment and payment.lower(),
        fulfilment=node["displayFulfillmentStatus"].lower(),
        total=total["amount"],
        currency=total["currencyCode"],
    )


def to_line(node: dict[str, Any]) -> Line:
    return Line(
        name=node["name"],
        sku=node["sku"] or None,
        quantity=node["currentQuantity"],
        unfulfilled=node["unfulfilledQuantity"],
        unit_price=node["originalUnitPriceSet"]["shopMoney"]["amount"],
    )


def to_shipment(node: dict[str, Any]) -> Shipment:
    return Shipment(id=node["id"], status=node["status"].lower(), tracking=node["trackingInfo"])
