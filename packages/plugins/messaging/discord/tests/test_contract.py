from pegboard import PermissionDenied
from pegboard.testing import FAKE_KEY

CHANNEL = "1136112917264224338"


def test_send(tools, recordings):
    tools.configure(token=FAKE_KEY)
    reply = recordings.response("general/discord/create_message.json")
    tools.http.post(f"/channels/{CHANNEL}/messages").mock(return_value=reply)

    assert tools.ok("discord_send", channel=CHANNEL, text="test") == {
        "channel_id": CHANNEL,
        "message_ids": ["1239323411596050564"],
        "time": "2024-05-12T21:08:46.840000Z",
    }


def test_a_refused_send(tools, recordings):
    tools.configure(token=FAKE_KEY)
    reply = recordings.response("general/discord/error_403_50007.json")
    tools.http.post(f"/channels/{CHANNEL}/messages").mock(return_value=reply)
    says = "Cannot send messages to this user"
    tools.fails("discord_send", PermissionDenied, says, channel=CHANNEL, text="test")
