import datetime as dt
import json

import pytest

from pegboard import InvalidArguments, NotConfigured, NotFound, UpstreamError
from pegboard.testing import FAKE_KEY


def state(entity_id, name, value, **attributes):
    return {
        "entity_id": entity_id,
        "state": value,
        "attributes": {"friendly_name": name, **attributes},
        "last_changed": "2026-09-03T18:20:00+00:00",
    }


KITCHEN = state("light.kitchen", "Kitchen light", "on", brightness=102)
STATES = [
    KITCHEN,
    state("light.desk", "Lamp", "off"),
    state("light.sofa", "Lamp", "off"),
    state("light.porch", "Porch light", "unavailable"),
    state("switch.kettle", "Kettle", "off"),
    state("sensor.bedroom", "Bedroom temperature", "19.5", unit_of_measurement="°C"),
    state("camera.door", "Door", "idle", access_token="s3cret", entity_picture="/x?token=s3cret"),
]
LIGHT_FIELDS = {
    "brightness_pct": {},
    "advanced_fields": {"collapsed": True, "fields": {"flash": {}}},
}
SERVICES = [
    {"domain": "light", "services": {"turn_on": {"fields": LIGHT_FIELDS}, "turn_off": {}}},
    {"domain": "homeassistant", "services": {"toggle": {"fields": {}}}},
    {"domain": "script", "services": {"report": {"fields": {}, "response": {"optional": True}}}},
]


@pytest.fixture(autouse=True)
def states(tools):
    tools.configure(url="http://home.example.org:8123/")
    tools.http.get("http://home.example.org:8123/api/services").respond(json=SERVICES)
    return tools.http.get("http://home.example.org:8123/api/states").respond(json=STATES)


def post(tools, path):
    return tools.http.post(f"http://home.example.org:8123/api/services/{path}")


def test_entities(tools, states):
    items = tools.ok("homeassistant_entities", domain="light")["items"]

    assert states.calls.last.request.headers["authorization"] == f"Bearer {FAKE_KEY}"
    assert [(row["id"], row["state"], row["available"]) for row in items] == [
        ("light.desk", "off", True),
        ("light.kitchen", "on", True),
        ("light.porch", None, False),
        ("light.sofa", "off", True),
    ]


def test_entities_are_searched_and_paged(tools):
    first = tools.ok("homeassistant_entities", search="LAMP", limit=1)
    second = tools.ok("homeassistant_entities", search="LAMP", cursor=first["next_cursor"])
    assert [row["id"] for row in first["items"] + second["items"]] == ["light.desk", "light.sofa"]
    assert tools.ok("homeassistant_entities", search="pool")["items"] == []


def test_a_refused_token(tools, states):
    states.respond(401, text="401: Unauthorized")
    tools.fails("homeassistant_entities", NotConfigured, "pegboard login homeassistant")


def test_state(tools):
    data = tools.ok("homeassistant_state", entity="Kitchen light")
    assert (data["id"], data["state"], data["attributes"]["brightness"]) == (
        "light.kitchen",
        "on",
        102,
    )


def test_a_fraction_stays_a_number(tools, states):
    states.respond(json=[state("climate.hall", "Hall", "heat", temperature=19.5)])
    assert tools.ok("homeassistant_state", entity="Hall")["attributes"]["temperature"] == 19.5


@pytest.mark.parametrize("tool", ["homeassistant_entities", "homeassistant_services"])
def test_an_object_is_not_an_empty_list(tools, states, tool):
    states.respond(json={})
    tools.http.get("http://home.example.org:8123/api/services").respond(json={})
    tools.fails(tool, UpstreamError)


def test_a_read_names_its_rivals(tools):
    data = tools.ok("homeassistant_state", entity="lamp")
    assert (data["id"], data["other_matches"]) == ("light.desk", ["light.sofa"])


def test_a_cameras_token_is_left_out(tools):
    assert tools.ok("homeassistant_state", entity="Door")["attributes"] == {"friendly_name": "Door"}


def series(*values):
    times = (f"2026-09-03T{hour:02}:00:00.000123+00:00" for hour in range(24))
    return [[{"state": v, "last_changed": t} for v, t in zip(values, times, strict=False)]]


@pytest.fixture
def history(tools):
    return tools.http.get(url__startswith="http://home.example.org:8123/api/history/period/")


def test_history(tools, history):
    history.respond(json=series("18.2", "unavailable", "19.5"))

    data = tools.ok("homeassistant_history", entity="Bedroom temperature", start="24h")

    url = history.calls.last.request.url
    start, end = map(dt.datetime.fromisoformat, (url.path.split("/")[-1], url.params["end_time"]))
    assert end - start >= dt.timedelta(hours=24)
    assert url.params["filter_entity_id"] == "sensor.bedroom"
    assert [row["state"] for row in data["items"]] == ["19.5", "unavailable", "18.2"]
    assert (data["lowest"], data["highest"], data["entity"]["unit"]) == (18.2, 19.5, "°C")


def test_a_new_change_does_not_disturb_paging(tools, history):
    history.respond(json=series("a", "b", "c"))
    first = tools.ok("homeassistant_history", entity="Kettle", limit=2)
    history.respond(json=series("a", "b", "c", "d"))
    second = tools.ok("homeassistant_history", entity="Kettle", cursor=first["next_cursor"])
    assert [row["state"] for row in first["items"] + second["items"]] == ["c", "b", "a"]


def test_no_history(tools, history):
    history.respond(json=[])
    data = tools.ok("homeassistant_history", entity="Kettle")
    assert (data["items"], data["lowest"]) == ([], None)


def test_services(tools):
    assert tools.ok("homeassistant_services", domain="light")["items"] == [
        {"service": "light.turn_off", "fields": []},
        {"service": "light.turn_on", "fields": ["brightness_pct", "flash"]},
    ]


def test_call(tools):
    route = post(tools, "light/turn_on").respond(json=[KITCHEN])
    arguments = {"entity": "Kitchen light", "data": {"brightness_pct": 40}}

    data = tools.ok("homeassistant_call", service="light.turn_on", **arguments)

    request = route.calls.last.request
    assert json.loads(request.content) == {"brightness_pct": 40, "entity_id": "light.kitchen"}
    assert not request.url.query
    assert [(row["id"], row["state"]) for row in data["changed"]] == [("light.kitchen", "on")]


def test_a_general_service_acts_on_any_type(tools):
    post(tools, "homeassistant/toggle").respond(json=[])
    data = tools.ok("homeassistant_call", service="homeassistant.toggle", entity="kettle")
    assert (data["entity"], data["changed"]) == ("switch.kettle", [])


def test_a_service_that_answers(tools):
    route = post(tools, "script/report")
    route.respond(json={"changed_states": [], "service_response": {"open_windows": 2}})

    assert tools.ok("homeassistant_call", service="script.report")["response"] == {
        "open_windows": 2
    }
    assert "return_response" in route.calls.last.request.url.params


@pytest.mark.parametrize(
    ("arguments", "error", "says"),
    [
        ({"entity": "Lamp"}, InvalidArguments, "light.sofa"),
        ({"entity": "Kitchen"}, NotFound, "Kitchen light"),
        ({"entity": "all"}, NotFound, "No light"),
        ({"entity": "switch.kettle"}, NotFound, "No light"),
        ({"entity": "Porch light"}, UpstreamError, "unavailable"),
        ({"data": {"entity_id": "all"}}, InvalidArguments, "entity_id"),
        ({"service": "light.turn_of"}, NotFound, "light.turn_off"),
    ],
)
def test_a_call_never_guesses(tools, arguments, error, says):
    tools.fails("homeassistant_call", error, says, **{"service": "light.turn_on"} | arguments)
    assert {call.request.method for call in tools.http.calls} <= {"GET"}


def test_a_bare_refusal_lists_the_fields(tools):
    post(tools, "light/turn_on").respond(400, text="400: Bad Request")
    arguments = {"service": "light.turn_on", "entity": "light.desk", "data": {"glow": 1}}
    tools.fails("homeassistant_call", InvalidArguments, "brightness_pct, flash", **arguments)
