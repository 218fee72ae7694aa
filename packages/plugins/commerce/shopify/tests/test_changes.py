import pytest

from pegboard import InvalidArguments, NotFound, OutcomeUnknown, RateLimitExceeded

MUG = {
    "id": "gid://shopify/ProductVariant/1",
    "sku": "MUG-BLUE",
    "displayName": "Mug - Blue",
    "inventoryItem": {"id": "gid://shopify/InventoryItem/5", "tracked": True},
}
RESTOCK = {"variant": "MUG-BLUE", "quantity": 20, "expected": 4}
TRACKING = {"company": "UPS", "number": "1Z999AA10123456784", "url": None}
SHIPMENT = {"id": "gid://shopify/Fulfillment/8", "status": "SUCCESS", "trackingInfo": [TRACKING]}


def stock(shop, **available):
    levels = [
        {
            "location": {"id": f"gid://shopify/Location/{number}", "name": name},
            "quantities": [{"quantity": quantity}],
        }
        for number, (name, quantity) in enumerate(available.items(), 1)
    ]
    shop.finds("FindVariant", "productVariants", MUG | {"id": "other", "sku": "MUG-BLUE-XL"}, MUG)
    shop.has("Stock", inventoryItem={"inventoryLevels": {"nodes": levels}})
    shop.has("SetStock", result={"userErrors": []})


def order(shop, *parts):
    nodes = [
        {
            "id": f"gid://shopify/FulfillmentOrder/{number}",
            "status": status,
            "assignedLocation": {"name": place},
            "supportedActions": [{"action": "CREATE_FULFILLMENT"}] if status == "OPEN" else [],
        }
        for number, (place, status) in enumerate(parts, 1)
    ]
    shop.finds("FindOrder", "orders", {"id": "gid://shopify/Order/11", "name": "#1001"})
    shop.has("ToFulfil", order={"name": "#1001", "fulfillmentOrders": {"nodes": nodes}})
    shop.has("Fulfil", result={"fulfillment": SHIPMENT, "userErrors": []})


def test_inventory(tools, shop):
    stock(shop, Studio=4, Depot=30)
    data = tools.ok("shopify_inventory", variant="MUG-BLUE")
    assert shop.sent["FindVariant"] == {"search": 'sku:"MUG-BLUE"'}
    assert {row["location"]: row["available"] for row in data["levels"]} == {
        "Studio": 4,
        "Depot": 30,
    }


def test_set_inventory(tools, shop):
    stock(shop, Studio=4)

    data = tools.ok("shopify_set_inventory", **RESTOCK)

    assert data == {"name": "Mug - Blue", "location": "Studio", "before": 4, "available": 20}
    assert shop.sent["SetStock"]["key"]
    assert shop.sent["SetStock"]["input"]["quantities"] == [
        {
            "inventoryItemId": "gid://shopify/InventoryItem/5",
            "locationId": "gid://shopify/Location/1",
            "quantity": 20,
            "changeFromQuantity": 4,
        }
    ]


def test_a_sale_made_meanwhile_is_not_overwritten(tools, shop):
    stock(shop, Studio=3)
    stale = {"code": "CHANGE_FROM_QUANTITY_STALE", "message": "No longer matches."}
    shop.has("SetStock", result={"userErrors": [stale]})

    tools.fails("shopify_set_inventory", InvalidArguments, "has changed", **RESTOCK)

    assert shop.sent["SetStock"]["input"]["quantities"][0]["changeFromQuantity"] == 4
    assert shop.route.call_count == 3  # two look-ups and one attempt


def test_the_location_is_never_guessed(tools, shop):
    stock(shop, Studio=4, Depot=4)
    tools.fails("shopify_set_inventory", InvalidArguments, "Studio, Depot", **RESTOCK)
    tools.fails("shopify_set_inventory", NotFound, "Depot", **RESTOCK, location="Dep")
    assert "SetStock" not in shop.sent

    assert tools.ok("shopify_set_inventory", **RESTOCK, location="depot")["location"] == "Depot"
    assert shop.sent["SetStock"]["input"]["quantities"][0]["locationId"].endswith("/2")


@pytest.mark.parametrize(
    ("variants", "more", "says"),
    [
        ([MUG, MUG | {"id": "gid://shopify/ProductVariant/2"}], False, "more than one"),
        ([MUG], True, "too many"),
        ([MUG | {"inventoryItem": {"id": "5", "tracked": False}}], False, "not tracked"),
    ],
)
def test_a_doubtful_variant_is_left_alone(tools, shop, variants, more, says):
    shop.finds("FindVariant", "productVariants", *variants, more=more)
    tools.fails("shopify_set_inventory", InvalidArguments, says, **RESTOCK)
    assert list(shop.sent) == ["FindVariant"]


def test_a_variant_by_its_id(tools, shop):
    stock(shop, Studio=4)
    assert tools.ok("shopify_inventory", variant=MUG["id"])["variant_id"] == MUG["id"]
    assert shop.sent["FindVariant"] == {"search": "id:1"}


def test_fulfil(tools, shop):
    order(shop, ("Studio", "CLOSED"), ("Studio", "OPEN"))

    data = tools.ok(
        "shopify_fulfil", order="#1001", tracking_number=TRACKING["number"], carrier="UPS"
    )

    assert shop.sent["Fulfil"]["input"] == {
        "lineItemsByFulfillmentOrder": [{"fulfillmentOrderId": "gid://shopify/FulfillmentOrder/2"}],
        "trackingInfo": {"number": TRACKING["number"], "company": "UPS"},
        "notifyCustomer": False,
    }
    assert (data["shipment"]["tracking"], data["not_shipped"]) == ([TRACKING], [])


def test_a_split_order_ships_from_the_named_location(tools, shop):
    order(shop, ("Studio", "OPEN"), ("Depot", "OPEN"), ("Depot", "ON_HOLD"))
    tools.fails("shopify_fulfil", InvalidArguments, "Depot, Studio", order="1001")
    assert "Fulfil" not in shop.sent

    data = tools.ok("shopify_fulfil", order="1001", location="Depot", notify_customer=True)

    assert shop.sent["Fulfil"]["input"] == {
        "lineItemsByFulfillmentOrder": [{"fulfillmentOrderId": "gid://shopify/FulfillmentOrder/2"}],
        "notifyCustomer": True,
    }
    assert data["not_shipped"] == ["Studio: open", "Depot: on_hold"]


def test_an_order_is_not_shipped_twice(tools, shop):
    order(shop, ("Studio", "CLOSED"))
    tools.fails("shopify_fulfil", InvalidArguments, "Nothing in #1001", order="1001")


def test_user_errors_are_failures(tools, shop):
    order(shop, ("Studio", "OPEN"))
    shop.has("Fulfil", result={"fulfillment": None, "userErrors": [{"message": "Invalid number."}]})
    tools.fails("shopify_fulfil", InvalidArguments, "Invalid number", order="1001")


@pytest.mark.parametrize(
    ("code", "error"), [("INTERNAL_SERVER_ERROR", OutcomeUnknown), ("THROTTLED", RateLimitExceeded)]
)
def test_a_failed_mutation_says_whether_it_may_have_run(tools, shop, code, error):
    order(shop, ("Studio", "OPEN"))
    shop.replies["Fulfil"] = {"errors": [{"message": "The reason", "extensions": {"code": code}}]}
    tools.fails("shopify_fulfil", error, "The reason", order="1001")
