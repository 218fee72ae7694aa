def test_product(tools, recordings):
    reply = recordings.response("general/openfoodfacts/product.json")
    tools.http.get("/api/v2/product/3029330003533.json").mock(return_value=reply)

    data = tools.ok("food_product", barcode="3029330003533")

    assert (data["brand"], data["nutri_score"], data["nova_group"]) == ("Jacquet", "B", 4)
    assert (data["per_100g"]["energy_kcal"], data["per_100g"]["fibre_g"]) == (246, 6.7)
    assert data["allergens"] == ["gluten"]
    assert data["may_contain"] == ["eggs", "milk", "sesame-seeds", "soybeans"]
