import httpx
import pytest

from pegboard import InvalidArguments, NotFound, Timeout, UpstreamError

CODE = "2000000000015"
PRODUCT = f"/api/v2/product/{CODE}.json"
SEARCH = "https://search.openfoodfacts.org/search"
OAT_DRINK = {
    "code": CODE,
    "product_name": "Oat drink",
    "brands": "Example Farm",
    "quantity": "1 l",
    "nutriscore_grade": "b",
    "nutriments": {
        "energy-kcal_100g": 46,
        "fat_100g": 1.5,
        "saturated-fat_100g": 0,
        "carbohydrates_100g": 6.69999980926514,
        "sugars_100g": "4.1",
        "proteins_100g": 1,
        "salt_100g": 0.1,
    },
}


def found(**fields):
    return {"status": 1, "product": {"code": CODE, "last_modified_t": 1788474600, **fields}}


def hits(rows, count=None, **more):
    count = len(rows) if count is None else count
    return {"hits": rows, "count": count, "is_count_exact": True, "timed_out": False} | more


def test_product(tools):
    details = {
        "serving_size": "250 ml",
        "nova_group": 3,
        "ingredients_text": "Water, oats 10%, rapeseed oil, salt",
        "allergens_tags": ["en:gluten"],
        "traces_tags": ["en:soybeans"],
        "ingredients_analysis_tags": ["en:vegan"],
    }
    route = tools.http.get(PRODUCT).respond(json=found(**OAT_DRINK, **details))

    data = tools.ok("food_product", barcode=CODE)

    asked = set(route.calls.last.request.url.params["fields"].split(","))
    assert asked == {*OAT_DRINK, *details, "last_modified_t"}
    assert (data["allergens"], data["may_contain"]) == (["gluten"], ["soybeans"])
    assert (data["nutri_score"], data["as_of"]) == ("B", "2026-09-03T22:30:00Z")
    assert data["per_100g"] == {
        "energy_kcal": 46,
        "fat_g": 1.5,
        "saturated_fat_g": 0,
        "carbohydrate_g": 6.7,
        "sugar_g": 4.1,
        "fibre_g": None,
        "protein_g": 1,
        "salt_g": 0.1,
    }


def test_what_nobody_entered_is_unknown(tools):
    blanks = {"allergens_tags": [], "nutriscore_grade": "unknown", "nutriments": {"fat_100g": ""}}
    tools.http.get(PRODUCT).respond(json=found(**blanks))

    data = tools.ok("food_product", barcode="2 000000 000015")

    assert (data["allergens"], data["nutri_score"], data["name"]) == (None, None, None)
    assert set(data["per_100g"].values()) == {None}


@pytest.mark.parametrize("status", [200, 404])
def test_an_unknown_barcode(tools, status):
    tools.http.get(PRODUCT).respond(status, json={"status": 0, "status_verbose": "not found"})
    tools.fails("food_product", NotFound, "food_search", barcode=CODE)


def test_a_name_is_not_a_barcode(tools):
    tools.fails("food_product", InvalidArguments, "food_search", barcode="oat drink")


def test_the_contact_address_is_sent(tools):
    tools.configure(contact="ada@example.org")
    route = tools.http.get(PRODUCT).respond(json=found())
    tools.ok("food_product", barcode=CODE)
    assert route.calls.last.request.headers["user-agent"] == "Pegboard (ada@example.org)"


def test_search(tools):
    tools.http.get(SEARCH, params={"q": "oat drink", "langs": "en", "page": "1"}).respond(
        json=hits([OAT_DRINK | {"brands": ["Example Farm"]}])
    )
    data = tools.ok("food_search", query="oat drink")
    [item] = data["items"]
    assert (item["barcode"], item["brand"], data["next_cursor"]) == (CODE, "Example Farm", None)


def test_the_query_stays_text(tools):
    tools.http.get(SEARCH, params={"q": "nuts not salted brands x"}).respond(json=hits([]))
    assert tools.ok("food_search", query='Nuts NOT (salted) brands:"x*')["items"] == []
    tools.fails("food_search", InvalidArguments, "no words", query="*:*")


def test_paging_skips_nothing_when_the_limit_changes(tools):
    codes = [str(number) for number in range(70)]

    def answer(request):
        size, page = (int(request.url.params[name]) for name in ("page_size", "page"))
        rows = [{"code": code} for code in codes[(page - 1) * size : page * size]]
        return httpx.Response(200, json=hits(rows, len(codes)))

    route = tools.http.get(SEARCH).mock(side_effect=answer)
    seen, cursor = [], None
    for limit in (7, 100, 30):
        page = tools.ok("food_search", query="oats", limit=limit, cursor=cursor)
        seen, cursor = seen + [item["barcode"] for item in page["items"]], page["next_cursor"]

    assert (seen, cursor, route.call_count) == (codes, None, 2)


def test_an_unfinished_search_is_not_an_empty_one(tools):
    tools.http.get(SEARCH).respond(json=hits([], timed_out=True))
    tools.fails("food_search", Timeout, "ran out of time", query="oats")


def test_the_search_servers_error(tools):
    tools.http.get(SEARCH).respond(
        500, json={"errors": [{"title": "es", "description": "No index"}]}
    )
    tools.fails("food_search", UpstreamError, "No index", query="oats")
