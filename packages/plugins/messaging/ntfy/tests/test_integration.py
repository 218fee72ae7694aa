import pytest

from pegboard import NotConfigured, PermissionDenied

pytestmark = pytest.mark.integration
TOKEN = "tk_" + "a" * 29


@pytest.fixture(scope="module")
def address(servers):
    """Topics that start with "open" are public. The others need ada's token."""
    folder, port = servers.folder(), servers.free_port()
    settings = {
        "NTFY_LISTEN_HTTP": f"127.0.0.1:{port}",
        "NTFY_CACHE_FILE": str(folder / "cache.db"),
        "NTFY_AUTH_FILE": str(folder / "auth.db"),
        "NTFY_AUTH_DEFAULT_ACCESS": "deny-all",
        "NTFY_AUTH_USERS": f"ada:$2a$10${'a' * 53}:admin",
        "NTFY_AUTH_TOKENS": f"ada:{TOKEN}",
        "NTFY_AUTH_ACCESS": "everyone:open*:rw",
    }
    servers.start(["ntfy", "serve"], port, env=settings)
    return f"http://127.0.0.1:{port}"


@pytest.fixture(autouse=True)
def connect(tools, address):
    tools.configure(base_url=address)
    tools.use_loopback()


def test_a_notification_arrives_as_written(tools):
    tools.configure(topic="open-mine")
    fields = {
        "text": "**Ana** <ana@example.org> says 2 < 3 & more\n@everyone <!channel> C:\\new",
        "title": "Łódź 東京 🌧\nPriority: 1",
        "priority": "urgent",
        "tags": ["warning", "東京"],
        "link": "https://example.org/?a=1&b=2",
    }
    assert tools.ok("ntfy_poll")["items"] == []

    sent = tools.ok("ntfy_send", **fields)

    assert tools.ok("ntfy_poll", since="1h")["items"] == [
        {"id": sent["message_ids"][0], "time": sent["time"], "attachment": None, **fields}
    ]


def test_long_text_arrives_whole_and_in_order(tools):
    lines = [f'say("東京", "{number}")' for number in range(500)]
    sent = tools.ok("ntfy_send", topic="open-long", text="\n".join(["```", *lines, "```"]))

    first = tools.ok("ntfy_poll", topic="open-long", limit=2)
    rest = tools.ok("ntfy_poll", topic="open-long", cursor=first["next_cursor"])

    parts = (first["items"] + rest["items"])[::-1]
    assert [part["id"] for part in parts] == sent["message_ids"]
    assert [line for part in parts for line in part["text"].splitlines()[1:-1]] == lines


def test_a_protected_topic_needs_the_token(tools):
    tools.fails("ntfy_send", PermissionDenied, "forbidden", topic="private", text="Hi")
    tools.configure(token="tk_" + "b" * 29)
    tools.fails("ntfy_send", NotConfigured, "pegboard login ntfy", topic="private", text="Hi")
    tools.configure(token=TOKEN)
    tools.ok("ntfy_send", topic="private", text="Hi")
    assert [item["text"] for item in tools.ok("ntfy_poll", topic="private")["items"]] == ["Hi"]
