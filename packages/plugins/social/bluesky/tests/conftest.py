import pytest


@pytest.fixture
def login(tools):
    tools.configure(handle="@ada.example.org", app_password="fake-app-password")
    return tools.http.post("https://bsky.social/xrpc/com.atproto.server.createSession").respond(
        json={"did": "did:plc:ada", "accessJwt": "fake-session-token", "refreshJwt": "unused"}
    )
