import pytest

from pegboard import InvalidArguments, NotFound

NUMBERS = [
    ("1Z999AA10123456784", "ups"),
    ("K1234567895", "ups"),
    ("123456789012", "fedex"),
    ("123456789012343", "fedex"),
    ("9611020123456789012343", "fedex"),
    ("9622001900000000000000123456789012", "fedex"),
    ("9400100000000000000006", "usps"),
    ("420123459400100000000000000006", "usps"),
    ("4201234567899400100000000000000006", "usps"),
    ("92001000000000000000000008", "usps"),
    ("03000000000000000007", "usps"),
    ("70000000000000000001", "usps"),
    ("1234567891", "dhl"),
]


def test_the_carrier_needs_no_key_and_no_request(tools):
    assert tools.ok("parcels_carrier", number="1Z 999 AA1 01 2345 6784") == {
        "number": "1Z999AA10123456784",
        "carrier": "ups",
        "format": "UPS",
        "verified": True,
        "url": "https://www.ups.com/track?tracknum=1Z999AA10123456784",
    }
    assert not tools.http.calls


@pytest.mark.parametrize(("number", "carrier"), NUMBERS)
def test_a_format_needs_the_right_check_digit(tools, number, carrier):
    assert tools.ok("parcels_carrier", number=number.lower())["carrier"] == carrier
    mistyped = number[:-1] + str((int(number[-1]) + 1) % 10)
    tools.fails("parcels_carrier", NotFound, "check digit is wrong", number=mistyped)


@pytest.mark.parametrize(
    ("number", "carrier", "verified"),
    [
        ("RB123456785US", "usps", True),
        ("RB000000005US", "usps", True),
        ("RB000000080US", "usps", True),
        ("RB123456785GB", None, True),
        ("JJD0012345678", "dhl", False),
    ],
)
def test_postal_numbers_and_those_with_no_check_digit(tools, number, carrier, verified):
    data = tools.ok("parcels_carrier", number=number)
    assert (data["carrier"], data["verified"]) == (carrier, verified)


def test_what_is_not_a_tracking_number(tools):
    tools.fails("parcels_carrier", NotFound, "no known format", number="ORDER1001")
    tools.fails("parcels_carrier", InvalidArguments, "letters and digits", number="12/34")
