from pegboard import NotConfigured, UpstreamError


def test_channels(tools, recordings):
    names = ("conversations.list_page.json", "conversations.list_mpim.json")
    route = tools.http.get("/conversations.list")
    route.side_effect = [recordings.response(f"general/slack/{name}") for name in names]

    data = tools.ok("slack_channels")

    assert route.calls.last.request.url.params["cursor"] == "dGVhbTpDMDE5Q1Y1RFdNUQ=="
    general, _, group, _ = data["items"]
    assert (general["id"], general["members"], general["joined"]) == ("C04KB5X4D", 14, False)
    assert (group["id"], group["members"]) == ("G0K7EV5A7", None)


def test_a_refused_post(tools, recordings):
    reply = recordings.response("general/slack/chat.postMessage_invalid_blocks.json")
    tools.http.post("/chat.postMessage").mock(return_value=reply)
    says = "invalid_blocks; [ERROR] downloading image failed"
    tools.fails("slack_send", UpstreamError, says, channel="C04KB5X4D", text="Hi")


def test_a_refused_token(tools, recordings):
    reply = recordings.response("general/slack/auth.test_not_authed.json")
    tools.http.get("/users.list").mock(return_value=reply)
    tools.fails("slack_users", NotConfigured, "not_authed")
