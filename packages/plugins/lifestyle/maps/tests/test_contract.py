import pytest


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("downing_street", {"latitude": 51.50344, "website": "http://www.number10.gov.uk/"}),
        ("elbphilharmonie", {"longitude": 9.984206, "phone": "+49 40 3576660"}),
        ("postcode_no_osm_id", {"kind": "postcode", "postcode": "90210", "country_code": "US"}),
    ],
)
def test_search(tools, recordings, name, expected):
    reply = recordings.response(f"general/nominatim/search_{name}.json")
    tools.http.get("/search").mock(return_value=reply)

    place = tools.ok("maps_geocode", query=name)["places"][0]

    assert {field: place[field] for field in expected} == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [("cafe", ("Starbucks", "cafe", "75004")), ("road_null_name", (None, "tertiary", "135-0002"))],
)
def test_reverse(tools, recordings, name, expected):
    reply = recordings.response(f"general/nominatim/reverse_{name}.json")
    tools.http.get("/reverse").mock(return_value=reply)

    place = tools.ok("maps_reverse", latitude=1, longitude=1)

    assert (place["name"], place["kind"], place["postcode"]) == expected
