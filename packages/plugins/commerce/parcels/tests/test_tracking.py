import json

import pytest

from pegboard import InvalidArguments, NotConfigured, NotFound, UpstreamError
from pegboard.testing import FAKE_KEY

NUMBERS = {
    "ups": "1Z999AA10123456784",
    "fedex": "123456789012",
    "usps": "9400100000000000000006",
    "dhl": "1234567891",
}
ENDPOINTS = {
    "ups": ("GET", f"https://onlinetools.ups.com/api/track/v1/details/{NUMBERS['ups']}"),
    "fedex": ("POST", "https://apis.fedex.com/track/v1/trackingnumbers"),
    "usps": ("POST", "https://apis.usps.com/tracking/v3r2/tracking"),
    "dhl": ("GET", "https://api-eu.dhl.com/track/shipments"),
}


def answer(tools, carrier, body, status=200):
    """Give every carrier a key of its own, and mock one of them."""
    tools.configure(**{name: f"{FAKE_KEY}-{name}" for name in NUMBERS})
    return tools.http.request(*ENDPOINTS[carrier]).respond(status, json=body)


def ups(**shipment):
    return {"trackResponse": {"shipment": [shipment]}}


def ups_package(number=NUMBERS["ups"], **dates):
    address = {"city": "Portland", "stateProvince": "ME", "countryCode": "US"}
    scan = {"date": "20260903", "time": "071356", "gmtOffset": "-04:00"}
    return {
        "trackingNumber": number,
        "currentStatus": {"description": "On the Way"},
        "deliveryDate": [{"type": kind, "date": date} for kind, date in dates.items()],
        "activity": [
            scan | {"status": {"description": "Arrived "}, "location": {"address": address}},
            {"date": "20260901", "time": "180000", "status": {"description": "Label created"}},
        ],
    }


def fedex(*results):
    return {"output": {"completeTrackResults": [{"trackResults": results}]}}


def fedex_result(code, description, time, **scan):
    return {
        "latestStatusDetail": {"code": code, "description": description},
        "dateAndTimes": [{"type": "ESTIMATED_DELIVERY", "dateTime": "2026-09-04T20:00:00-07:00"}],
        "scanEvents": [{"date": time, "eventDescription": description, **scan}],
    }


def test_every_key_is_optional_and_none_needs_a_person_to_sign_in(tools):
    assert all(auth.optional for auth in tools.manifest.auth)
    flows = {
        auth.setting: auth.oauth["authorize_url"] for auth in tools.manifest.auth if auth.oauth
    }
    assert flows == {"ups": None, "fedex": None, "usps": None}


@pytest.mark.parametrize(
    ("carrier", "setting"),
    [
        ("ups", "ups_client_id"),
        ("fedex", "fedex_client_id"),
        ("usps", "usps_client_id"),
        ("dhl", "set dhl"),
    ],
)
def test_tracking_says_which_key_to_set_up(tools, carrier, setting):
    error = tools.fails("parcels_track", NotConfigured, setting, number=NUMBERS[carrier])
    assert "pegboard login parcels" in error.message
    assert error.message.endswith(f"={NUMBERS[carrier]}")


def test_ups(tools):
    packages = [ups_package("1Z0", DEL="20260903"), ups_package(SDD="20260903", RDD="20260904")]
    route = answer(tools, "ups", ups(package=packages))

    data = tools.ok("parcels_track", number=NUMBERS["ups"])

    headers = route.calls.last.request.headers
    assert headers["Authorization"] == f"Bearer {FAKE_KEY}-ups"
    assert 0 < len(headers["transId"]) <= 32
    assert (data["status"], data["delivered"], data["expected"]) == (
        "On the Way",
        False,
        "2026-09-04",
    )
    assert data["events"] == [
        {
            "time": "2026-09-03T07:13:56-04:00",
            "description": "Arrived",
            "place": "Portland, ME, US",
        },
        {"time": "2026-09-01T18:00:00", "description": "Label created", "place": None},
    ]


def test_a_delivered_parcel_is_no_longer_expected(tools):
    answer(tools, "ups", ups(package=[ups_package(SDD="20260904", DEL="20260903")]))
    data = tools.ok("parcels_track", number=NUMBERS["ups"], limit=1)
    assert (data["delivered"], data["expected"]) == (True, None)
    assert (len(data["events"]), data["earlier_events"]) == (1, 1)


def test_fedex_shows_the_latest_use_of_a_number(tools):
    old = fedex_result("DL", "Delivered", "2025-02-02T12:01:00-07:00")
    new = fedex_result("DE", "Exception", "2026-09-03T09:00:00-07:00", exceptionDescription="Storm")
    route = answer(tools, "fedex", fedex(old, new))

    data = tools.ok("parcels_track", number="1234 5678 9012")

    assert json.loads(route.calls.last.request.content) == {
        "includeDetailedScans": True,
        "trackingInfo": [{"trackingNumberInfo": {"trackingNumber": "123456789012"}}],
    }
    assert (data["delivered"], data["expected"], data["other_shipments"]) == (
        False,
        "2026-09-04",
        1,
    )
    assert data["events"][0]["description"] == "Exception: Storm"


def test_usps(tools):
    event = {
        "eventType": "Delivered",
        "eventTimestamp": "2026-09-03T14:00:00Z",
        "eventCity": "RENO",
    }
    events = [event | {"GMTTimestamp": "2026-09-03T21:00:00Z"}, event]
    row = {"status": "Delivered, In Mailbox", "statusCategory": "Delivered"}
    route = answer(tools, "usps", [row | {"trackingEvents": events}])

    data = tools.ok("parcels_track", number=NUMBERS["usps"])

    assert json.loads(route.calls.last.request.content) == [{"trackingNumber": NUMBERS["usps"]}]
    assert (data["delivered"], data["events"][0]["place"]) == (True, "RENO")
    assert [row["time"] for row in data["events"]] == [
        "2026-09-03T21:00:00Z",
        "2026-09-03T14:00:00",
    ]


@pytest.mark.parametrize(
    ("code", "delivered"), [("delivered", True), ("transit", False), ("unknown", None)]
)
def test_dhl_takes_a_number_of_any_format_when_named(tools, code, delivered):
    event = {"timestamp": "2026-09-03T07:53:47", "statusCode": code, "status": "Processed"}
    route = answer(tools, "dhl", {"shipments": [{"status": event, "events": [event]}]})

    data = tools.ok("parcels_track", number="CY123", carrier="dhl")

    request = route.calls.last.request
    assert request.headers["DHL-API-Key"] == f"{FAKE_KEY}-dhl"
    assert request.url.params["trackingNumber"] == "CY123"
    assert (data["status"], data["delivered"]) == ("Processed", delivered)


@pytest.mark.parametrize(
    ("carrier", "status", "body"),
    [
        ("ups", 200, ups(warnings=[{"code": "TW0001", "message": "No record"}])),
        (
            "fedex",
            200,
            fedex({"error": {"code": "TRACKING.TRACKINGNUMBER.NOTFOUND", "message": "No record"}}),
        ),
        ("usps", 207, [{"error": {"code": "404", "message": "No record"}}]),
        ("dhl", 404, {"title": "No result found", "detail": "No record", "status": 404}),
    ],
)
def test_not_found_whatever_the_status(tools, carrier, status, body):
    answer(tools, carrier, body, status)
    tools.fails("parcels_track", NotFound, "No record", number=NUMBERS[carrier])


def test_an_empty_answer_is_not_found(tools):
    answer(tools, "dhl", {"shipments": []})
    tools.fails("parcels_track", NotFound, "no parcel", number=NUMBERS["dhl"])


def test_an_outage_is_not_mistaken_for_an_unknown_number(tools):
    answer(tools, "fedex", fedex({"error": {"code": "INTERNAL.SERVER.ERROR", "message": "Busy"}}))
    tools.fails("parcels_track", UpstreamError, "Busy", number=NUMBERS["fedex"])


def test_foreign_post_needs_a_carrier(tools):
    tools.fails("parcels_track", InvalidArguments, "from GB", number="RB123456785GB")


@pytest.mark.parametrize(
    ("carrier", "token_url", "secret_in_form"),
    [
        ("ups", "https://onlinetools.ups.com/security/v1/oauth/token", False),
        ("fedex", "https://apis.fedex.com/oauth/token", True),
        ("usps", "https://apis.usps.com/oauth2/v3/token", True),
    ],
)
def test_one_carriers_app_is_enough(tools, carrier, token_url, secret_in_form):
    tools.configure(**{f"{carrier}_client_id": "app-id", f"{carrier}_client_secret": FAKE_KEY})
    # UPS gives the lifetime as text.
    exchange = tools.http.post(token_url).respond(
        json={"access_token": "issued-token", "expires_in": "3599"}
    )
    route = tools.http.request(*ENDPOINTS[carrier]).respond(404)

    tools.fails("parcels_track", NotFound, number=NUMBERS[carrier])

    assert (FAKE_KEY.encode() in exchange.calls.last.request.content) == secret_in_form
    assert route.calls.last.request.headers["Authorization"] == "Bearer issued-token"
