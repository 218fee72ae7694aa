import json
from urllib.parse import parse_qsl

import pytest

from pegboard import NotConfigured, NotFound, PermissionDenied, RateLimitExceeded, UpstreamError
from pegboard.testing import FAKE_KEY
from pegboard_shopify import queries

ORDER = {
    "id": "gid://shopify/Order/11",
    "name": "#1001",
    "createdAt": "2026-09-03T10:15:00Z",
    "cancelledAt": None,
    "displayFinancialStatus": "PAID",
    "displayFulfillmentStatus": "UNFULFILLED",
    "currentTotalPriceSet": {"shopMoney": {"amount": "29.90", "currencyCode": "EUR"}},
}
LINE = {
    "name": "Mug - Blue",
    "sku": "MUG-BLUE",
    "currentQuantity": 2,
    "unfulfilledQuantity": 2,
    "originalUnitPriceSet": {"shopMoney": {"amount": "14.95"}},
}
DETAILS = ORDER | {
    "note": None,
    "lineItems": {"nodes": [LINE], "pageInfo": {"hasNextPage": False, "endCursor": "a"}},
    "fulfillments": [],
}


def variant(number, title, sku, quantity, tracked):
    return {
        "id": f"gid://shopify/ProductVariant/{number}",
        "title": title,
        "sku": sku,
        "price": "14.95",
        "inventoryQuantity": quantity,
        "inventoryItem": {"tracked": tracked},
    }


def test_products(tools, shop):
    variants = [variant(1, "Blue", "MUG-BLUE", 4, True), variant(2, "Custom", "", 0, False)]
    product = {"id": "gid://shopify/Product/7", "title": "Mug", "vendor": "Ada's mugs"}
    product |= {"variantsCount": {"count": 2}, "variants": {"nodes": variants}}
    shop.finds("Products", "products", product, shop={"currencyCode": "EUR"})

    data = tools.ok("shopify_products", query="mug")

    request = shop.route.calls.last.request
    assert request.url == "https://adas-mugs.myshopify.com/admin/api/2026-04/graphql.json"
    assert request.headers["X-Shopify-Access-Token"] == FAKE_KEY
    assert shop.sent["Products"] == {"search": '"mug" status:active', "first": 10, "after": None}
    [item] = data["items"]
    assert (item["currency"], data["next_cursor"]) == ("EUR", None)
    assert [(row["sku"], row["price"], row["available"]) for row in item["variants"]] == [
        ("MUG-BLUE", "14.95", 4),
        (None, "14.95", None),
    ]


def test_search_text_changes_neither_the_document_nor_the_filters(tools, shop):
    shop.finds("Products", "products", shop={"currencyCode": "EUR"})

    assert tools.ok("shopify_products", query='12" OR status:draft }\\')["items"] == []

    assert json.loads(shop.route.calls.last.request.content)["query"] == queries.PRODUCTS
    assert shop.sent["Products"]["search"] == r'"12\"" "OR" "status:draft" "}\\" status:active'


@pytest.mark.parametrize(
    "name",
    ["example.org/", "example.org#", "example.org?", "a@example.org/", "a.myshopify.com", "a:1/"],
)
@pytest.mark.parametrize(
    "keys", [{}, {"token": None, "client_id": "app", "client_secret": FAKE_KEY}]
)
def test_the_shops_name_cannot_send_the_token_elsewhere(tools, name, keys):
    anything = tools.http.route().respond(200)
    tools.configure(shop=name, **keys)
    tools.fails("shopify_orders", NotConfigured, "Correct [plugins.shopify]")
    assert not anything.called


def test_orders(tools, shop):
    shop.finds("Orders", "orders", ORDER)

    [order] = tools.ok("shopify_orders", fulfilment="unfulfilled", limit=5)["items"]

    assert shop.sent["Orders"]["search"] == "fulfillment_status:unfulfilled"
    assert (order["name"], order["payment"]) == ("#1001", "paid")
    assert (order["total"], order["currency"]) == ("29.9", "EUR")


def test_orders_are_paged(tools, shop):
    shop.finds("Orders", "orders", ORDER, more=True)
    data = tools.ok("shopify_orders", since="2026-09-01", limit=1, cursor="before")
    search = 'created_at:>="2026-09-01T00:00:00+00:00"'
    assert shop.sent["Orders"] == {"search": search, "first": 1, "after": "before"}
    assert data["next_cursor"] == "next"


def test_an_order_is_found_by_its_exact_number(tools, shop):
    shop.finds("FindOrder", "orders", {"id": "gid://shopify/Order/99", "name": "#10010"}, ORDER)
    shop.has("Order", order=DETAILS)

    data = tools.ok("shopify_order", order="#1001")

    assert shop.sent["FindOrder"] == {"search": 'name:"1001"'}
    assert (shop.sent["Order"]["id"], shop.sent["Order"]["customer"]) == (ORDER["id"], False)
    assert (data["lines"]["items"][0]["unit_price"], data["ship_to"]) == ("14.95", None)


def test_the_customer_is_read_on_request(tools, shop):
    customer = {"email": "ada@example.org", "shippingAddress": {"formatted": ["ada", "Berlin"]}}
    shop.has("Order", order=DETAILS | customer)
    data = tools.ok("shopify_order", order=ORDER["id"], include_customer=True)
    assert shop.sent["Order"]["customer"] is True
    assert (data["email"], data["ship_to"]) == ("ada@example.org", ["ada", "Berlin"])


def test_an_unknown_order(tools, shop):
    shop.finds("FindOrder", "orders")
    shop.has("Order", order=None)
    tools.fails("shopify_order", NotFound, "1002", order="1002")
    tools.fails("shopify_order", NotFound, "60 days", order="gid://shopify/Order/1")


def test_throttling_says_how_long_to_wait(tools, shop):
    budget = {"currentlyAvailable": 50, "restoreRate": 100.0}
    shop.replies["Orders"] = {
        "errors": [{"message": "Throttled", "extensions": {"code": "THROTTLED"}}],
        "extensions": {"cost": {"requestedQueryCost": 250, "throttleStatus": budget}},
    }
    assert tools.fails("shopify_orders", RateLimitExceeded, "Throttled").retry_after == 2


@pytest.mark.parametrize(
    ("code", "error"), [("ACCESS_DENIED", PermissionDenied), ("MAX_COST_EXCEEDED", UpstreamError)]
)
def test_errors_beside_partial_data_are_failures(tools, shop, code, error):
    shop.finds("Orders", "orders")
    shop.replies["Orders"]["errors"] = [{"message": "The reason", "extensions": {"code": code}}]
    tools.fails("shopify_orders", error, "The reason")


def test_the_apps_secret_is_exchanged_with_the_shop_itself(tools, shop):
    tools.configure(token=None, client_id="app-id", client_secret=FAKE_KEY)
    exchange = tools.http.post("https://adas-mugs.myshopify.com/admin/oauth/access_token").respond(
        json={"access_token": "token-for-a-day", "expires_in": 86399}
    )
    shop.finds("Orders", "orders")

    tools.ok("shopify_orders")

    assert dict(parse_qsl(exchange.calls.last.request.content.decode())) == {
        "grant_type": "client_credentials",
        "client_id": "app-id",
        "client_secret": FAKE_KEY,
    }
    assert shop.route.calls.last.request.headers["X-Shopify-Access-Token"] == "token-for-a-day"
