"""Packaged food from Open Food Facts."""

import datetime as dt
import re
from typing import Annotated, Any

from pydantic import BaseModel, Field

from pegboard import (
    Card,
    Context,
    Cursor,
    InvalidArguments,
    Limit,
    NotFound,
    Page,
    Plugin,
    Table,
    Timeout,
    cursor_number,
    from_unix,
)


class Config(BaseModel):
    search_url: str = Field(
        "https://search.openfoodfacts.org", description="The server that searches by name."
    )
    contact: str | None = Field(
        None, description="Sent with each request, so that the service can reach you."
    )


plugin = Plugin(
    "food",
    title="Food",
    category="lifestyle",
    icon="🥫",
    keywords=["nutrition", "diet", "groceries", "open food facts"],
    evidence="recorded replies",
    config=Config,
    base_url="https://world.openfoodfacts.org",
    network=["{search_url}"],
    pace={"world.openfoodfacts.org": "15/minute", "search.openfoodfacts.org": "10/minute"},
    instructions="Volunteers enter this data. Never say that a product is free of an allergen "
    "because none is listed; tell the user to check the package. Credit Open Food Facts.",
)

NUTRIENTS = {
    "energy_kcal": "energy-kcal_100g",
    "fat_g": "fat_100g",
    "saturated_fat_g": "saturated-fat_100g",
    "carbohydrate_g": "carbohydrates_100g",
    "sugar_g": "sugars_100g",
    "fibre_g": "fiber_100g",
    "protein_g": "proteins_100g",
    "salt_g": "salt_100g",
}
# A whole product is about 40 KB.
SUMMARY_FIELDS = "code,product_name,brands,quantity,nutriscore_grade,nutriments"
PRODUCT_FIELDS = (
    f"{SUMMARY_FIELDS},serving_size,nova_group,ingredients_text,allergens_tags,traces_tags,"
    "ingredients_analysis_tags,last_modified_t"
)
BATCH = 50  # hits fetched at once; pages are cut from them, which saves scarce searches


class Nutrition(BaseModel):
    """In 100 g, or in 100 ml of a drink."""

    energy_kcal: float | None
    fat_g: float | None
    saturated_fat_g: float | None
    carbohydrate_g: float | None
    sugar_g: float | None
    fibre_g: float | None
    protein_g: float | None
    salt_g: float | None


class Summary(BaseModel):
    barcode: str
    name: str | None
    brand: str | None
    quantity: str | None
    nutri_score: str | None = Field(description="From A, the best, to E.")
    per_100g: Nutrition


class Product(Summary):
    serving_size: str | None
    nova_group: int | None = Field(description="From 1, unprocessed, to 4, ultra-processed.")
    ingredients: str | None
    allergens: list[str] | None = Field(description="Null if none is recorded; not proof of none.")
    may_contain: list[str] | None
    diets: list[str] | None = Field(description="The service's reading of the ingredients.")
    as_of: dt.datetime


@plugin.tool(
    title="Food by barcode",
    keywords=[
        "scan",
        "ean",
        "upc",
        "gluten",
        "vegan",
        "contains nuts",
        "healthy",
        "label",
        "dairy",
        "lactose",
        "allergy",
        "vegetarian",
    ],
    examples=[{"barcode": "2000000000015"}],
    cache=3600,
    view=Card("name"),
)
async def food_product(
    ctx: Context[Config], barcode: Annotated[str, Field(max_length=40)]
) -> Product:
    """The ingredients, allergens, calories and nutrition of a packaged food, from its barcode.

    Args:
        barcode: The digits under the bars, with any leading zeros.
    """
    code = re.sub(r"[\s-]", "", barcode)
    if not re.fullmatch(r"[0-9]{4,}", code):
        raise InvalidArguments(f"{barcode!r} is not a barcode. For a name, use food_search.")
    response = await ctx.http.get(
        f"/api/v2/product/{code}.json",
        params={"fields": PRODUCT_FIELDS},
        headers=identity(ctx),
        accept=(404,),
    )
    if not response.is_success or (reply := response.json())["status"] == 0:
        raise NotFound(f"Open Food Facts has no product {code}. Try its name in food_search.")
    row = reply["product"]
    return Product(
        **dict(read_summary(row)),
        serving_size=row.get("serving_size") or None,
        nova_group=row.get("nova_group") or None,
        ingredients=row.get("ingredients_text") or None,
        allergens=read_tags(row.get("allergens_tags", ())),
        may_contain=read_tags(row.get("traces_tags", ())),
        diets=read_tags(row.get("ingredients_analysis_tags", ())),
        as_of=from_unix(row["last_modified_t"]),
    )


@plugin.tool(
    title="Search food",
    keywords=["how much sugar", "protein", "carbs", "macros", "snack", "cereal", "drink"],
    examples=[{"query": "oat drink"}],
    view=Table("items", ["name", "brand", "quantity", "nutri_score", "barcode"]),
)
async def food_search(
    ctx: Context[Config],
    query: Annotated[str, Field(max_length=200)],
    language: Annotated[str, Field(pattern="^[a-z]{2}$")] = "en",
    limit: Limit = 10,
    cursor: Cursor = None,
) -> Page[Summary]:
    """Find packaged food and drink by name or brand, with its calories and nutrition.

    Args:
        query: A few words, such as "oat drink".
        language: The language of those words, such as "fr".
    """
    # The server reads Lucene syntax, whose operators are punctuation and capital letters.
    words = re.sub(r"""[-+!(){}\[\]^"~*?:\\/&|<>=]""", " ", query.lower()).split()
    if not words:
        raise InvalidArguments("The query has no words. Give a product's name or brand.")
    offset = cursor_number(cursor)
    batch, skip = divmod(offset, BATCH)
    response = await ctx.http.get(
        f"{ctx.config.search_url.rstrip('/')}/search",
        params={
            "q": " ".join(words),
            "langs": language,
            "page": batch + 1,
            "page_size": BATCH,
            "fields": SUMMARY_FIELDS,
        },
        headers=identity(ctx),
        cache=3600,
    )
    reply = response.json()
    if reply["timed_out"]:
        raise Timeout("The search at Open Food Facts ran out of time. Try other words.")
    items = [read_summary(hit) for hit in reply["hits"][skip : skip + limit]]
    page = Page.at(offset, items, reply["count"])
    return page if reply["is_count_exact"] else page.model_copy(update={"total": None})


def identity(ctx: Context[Config]) -> dict[str, str | None]:
    email = ctx.config.contact
    return {"User-Agent": f"Pegboard ({email})" if email else None}


def read_summary(row: Any) -> Summary:
    """Anything but the barcode may be missing or blank."""
    brands, grade = row.get("brands"), row.get("nutriscore_grade")
    if isinstance(brands, list):  # as the search server has them
        brands = ", ".join(read_tags(brands) or ())
    nutrients = row.get("nutriments", {})
    amounts = {ours: nutrients.get(theirs) for ours, theirs in NUTRIENTS.items()}
    return Summary(
        barcode=row["code"],
        name=row.get("product_name") or None,
        brand=brands or None,
        quantity=row.get("quantity") or None,
        nutri_score=grade.upper() if grade in ("a", "b", "c", "d", "e") else None,
        per_100g=Nutrition(
            **{name: None if v in (None, "") else round(float(v), 3) for name, v in amounts.items()}
        ),
    )


def read_tags(tags: list[str]) -> list[str] | None:
    """Tags without their language prefix. An empty list may only mean that nobody filled it in."""
    return [re.sub(r"^[a-z]{2}:", "", tag.strip()) for tag in tags] or None
