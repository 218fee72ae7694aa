from datetime import UTC, datetime

import pytest

import pegboard_telegram
from pegboard import NotConfigured


@pytest.fixture
def replay(tools, recordings):
    def mock(path, name):
        tools.http.route(path=path).mock(
            return_value=recordings.response(f"general/telegram/{name}")
        )

    return mock


def test_send(tools, replay):
    replay("/sendMessage", "send_message_old.json")
    data = tools.ok("telegram_send", text="aloha", chat="666")
    assert (data["message_ids"], data["time"]) == (["666"], "2015-10-12T01:35:38Z")


def test_updates(tools, replay):
    replay("/getUpdates", "get_updates_old.json")
    [message] = tools.ok("telegram_updates")["items"]
    assert (message["sender"], message["text"]) == ("user1 user2", "aloha")


def test_chat(tools, replay):
    replay("/getChat", "get_chat_old.json")
    data = tools.ok("telegram_chat", chat="666")
    assert (data["name"], data["type"], data["description"]) == ("TestGroup", "supergroup", None)


def test_login(tools, replay, monkeypatch):
    just_after_the_message = datetime(2015, 10, 12, 1, 38, tzinfo=UTC)
    monkeypatch.setattr(pegboard_telegram, "utc_now", lambda: just_after_the_message)
    replay("/getMe", "getMe.json")
    replay("/getUpdates", "get_updates_old.json")
    assert tools.login().data == {"chat_id": "666"}


def test_a_wrong_token(tools, replay):
    replay("/getMe", "error_401.json")
    error = tools.login().error
    assert isinstance(error, NotConfigured)
    assert "Unauthorized" in error.message
