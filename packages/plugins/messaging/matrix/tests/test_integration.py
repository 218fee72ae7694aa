import json

import httpx
import pytest

from pegboard import NotConfigured, NotFound, PermissionDenied

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def homeserver(servers):
    folder, port = servers.folder(), servers.free_port()
    listener = {"port": port, "type": "http", "bind_addresses": ["127.0.0.1"]}
    unlimited = {"per_second": 1000, "burst_count": 1000}
    config = {
        "server_name": "localhost",
        "report_stats": False,
        "listeners": [listener | {"resources": [{"names": ["client"]}]}],
        "database": {"name": "sqlite3", "args": {"database": ":memory:"}},
        "media_store_path": str(folder / "media"),
        "signing_key": f"ed25519 a_test {'A' * 43}",
        "macaroon_secret_key": "made up for this test",
        "trusted_key_servers": [],
        "federation_domain_whitelist": [],
        "enable_registration": True,
        "enable_registration_without_verification": True,
        "bcrypt_rounds": 4,
        **dict.fromkeys(("rc_message", "rc_room_creation"), unlimited),
    }
    (folder / "config.yaml").write_text(json.dumps(config))
    servers.start(["synapse_homeserver", "-c", folder / "config.yaml"], port)
    return f"http://127.0.0.1:{port}"


def register(homeserver, name):
    base = f"{homeserver}/_matrix/client/v3"
    with httpx.Client(base_url=base, trust_env=False, timeout=30) as client:
        account = {"username": name, "password": "made up", "auth": {"type": "m.login.dummy"}}
        token = client.post("/register", json=account).json()["access_token"]
        client.headers["Authorization"] = f"Bearer {token}"
        yield client


@pytest.fixture(scope="module")
def ada(homeserver):
    yield from register(homeserver, "ada")


@pytest.fixture(scope="module")
def sam(homeserver):
    yield from register(homeserver, "sam")


@pytest.fixture
def make_room(tools, homeserver, ada, sam):
    """Makes a room of ada's that sam has joined. The plugin acts as ada."""
    tools.configure(homeserver=homeserver, token=ada.headers["Authorization"].split()[1])
    tools.use_loopback()

    def make(**options):
        room = ada.post("/createRoom", json={"preset": "public_chat", **options}).json()["room_id"]
        sam.post(f"/join/{room}", json={}).raise_for_status()
        return room

    return make


def test_rooms(tools, make_room):
    named, direct = make_room(name="Łódź 東京", topic="Trips", room_alias_name="trips"), make_room()

    rooms = {room.pop("id"): room for room in tools.ok("matrix_rooms")["items"]}

    assert rooms[named] == {
        "name": "Łódź 東京",
        "alias": "#trips:localhost",
        "topic": "Trips",
        "encrypted": False,
    }
    assert rooms[direct]["name"] == "@sam:localhost"


def test_text_is_intact_and_pings_only_when_asked(tools, make_room, sam):
    make_room(name="Mentions")
    start = "**Ana** <ana@example.org> says 2 < 3 & more @everyone <!channel>"
    texts = [f"{start} @room", f"{start} @sam:localhost"]

    sent = [
        tools.ok("matrix_send", room="mentions", text=text, ping=ping)["message_ids"][0]
        for ping in (False, True)
        for text in texts
    ]

    pinged = sam.get("/notifications", params={"only": "highlight"}).json()["notifications"]
    assert {item["event"]["event_id"] for item in pinged} == set(sent[2:])
    items = tools.ok("matrix_history", room="Mentions")["items"]
    assert [item["text"] for item in reversed(items)] == texts * 2


def test_long_text_arrives_whole_and_pages_back(tools, make_room):
    room = make_room(room_alias_name="long")
    lines = [f"{number:04} {'🌧' * 40}" for number in range(400)]
    sent = tools.ok("matrix_send", room="#long:localhost", text="\n".join(["```", *lines, "```"]))

    first = tools.ok("matrix_history", room=room, limit=2)
    rest = tools.ok("matrix_history", room=room, cursor=first["next_cursor"])

    parts = (first["items"] + rest["items"])[::-1]
    assert [part["id"] for part in parts] == sent["message_ids"]
    assert [line for part in parts for line in part["text"].splitlines()[1:-1]] == lines


def test_an_encrypted_room(tools, make_room, sam):
    algorithm = {"algorithm": "m.megolm.v1.aes-sha2"}
    room = make_room(initial_state=[{"type": "m.room.encryption", "content": algorithm}])
    sam.put(f"/rooms/{room}/send/m.room.encrypted/1", json=algorithm | {"ciphertext": "AwgA"})

    tools.fails("matrix_send", PermissionDenied, "encrypted", room=room, text="Hi")

    items = tools.ok("matrix_history", room=room)["items"]
    assert [(item["kind"], item["text"]) for item in items] == [("encrypted", None)]


def test_refusals(tools, make_room, sam):
    theirs = sam.post("/createRoom", json={}).json()["room_id"]
    tools.fails("matrix_send", PermissionDenied, "not in room", room=theirs, text="Hi")
    tools.fails("matrix_history", NotFound, "#nowhere:localhost", room="#nowhere:localhost")
    tools.configure(token="not-a-real-token")
    tools.fails("matrix_rooms", NotConfigured, "pegboard login matrix")
