import base64
import hashlib
import json
import subprocess
import sys
import time
from urllib.parse import parse_qsl

import httpx
import pytest

PLUGIN = """
    auth = OAuth(token_url="{url}/token", authorize_url={authorize!r}, scopes=["read"], env="MUSIC")
    plugin = Plugin("music", base_url="{url}", auth=auth)

    @plugin.tool(cache=60)
    async def music_me(ctx, n: int = 0) -> str:
        return (await ctx.http.get("/me", params={{"n": n}})).text
"""
TEN_CALLS = """
import asyncio, sys
from pegboard import Board
from pegboard_music import plugin

async def main():
    async with Board([plugin, "music_two"] if len(sys.argv) > 1 else [plugin]) as board:
        tools = sys.argv[1:] or ["music_me"]
        calls = [board.call(tool, {"n": n}) for n in range(10) for tool in tools]
        print(*[result.content for result in await asyncio.gather(*calls)])

asyncio.run(main())
"""


class Provider:
    """An OAuth server with PKCE, whose refresh tokens work once."""

    def __init__(self, servers):
        self.url = servers.http(self.answer)
        self.person, self.lifetime = "ada", 3600
        self.codes, self.access, self.refresh, self.grants = {}, {}, {}, []

    def answer(self, request):
        query = request.url.params
        if request.url.path == "/authorize":
            assert (query["code_challenge_method"], query["scope"]) == ("S256", "read")
            self.codes["the-code"] = query["code_challenge"]
            back = httpx.URL(
                query["redirect_uri"], params={"code": "the-code", "state": query["state"]}
            )
            return httpx.Response(302, headers={"Location": str(back)})
        if request.url.path == "/me":
            person = self.access.get(request.headers["authorization"].split()[1])
            return httpx.Response(200 if person else 401, text=person or "")
        form = dict(parse_qsl(request.content.decode()))
        self.grants.append(form["grant_type"])
        if request.headers["authorization"] != "Basic YXBwOmFwcC1zZWNyZXQ=" or not (
            person := self.owner(form)
        ):
            return httpx.Response(400, json={"error": "invalid_grant"})
        time.sleep(0.5)  # long enough for the other process to want a token too
        tokens = {
            f"{kind}_token": f"{kind}-token-number-{len(self.grants)}"
            for kind in ("access", "refresh")
        }
        self.access[tokens["access_token"]] = self.refresh[tokens["refresh_token"]] = person
        return httpx.Response(
            200, json=tokens | {"token_type": "Bearer", "expires_in": self.lifetime}
        )

    def owner(self, form):
        if form["grant_type"] == "refresh_token":
            return self.refresh.pop(form["refresh_token"], None)
        if form["grant_type"] == "client_credentials":
            return "the app"
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        return self.codes.pop(form["code"]) == proof.decode().rstrip("=") and self.person


@pytest.fixture
def provider(servers):
    return Provider(servers)


@pytest.fixture
def music(pegboard, provider):
    code = PLUGIN.format(url=provider.url, authorize=f"{provider.url}/authorize")
    pegboard.use_keyring()
    pegboard.env["BROWSER"] = f"{sys.executable} -c pass %s"
    return pegboard.project("music", code, build=False)


@pytest.fixture
def log_in(music, spawn):
    def as_a_person(account="music", typed=b"app\napp-secret\n", paste=False):
        process = spawn("login", account, "--from", music, "--port", "0")
        process.stdin.write(typed)
        process.stdin.flush()
        address = next(line for line in process.stderr if b"/authorize?" in line).decode().strip()
        back = httpx.get(address).headers["location"]
        assert httpx.get(back.replace("state=", "state=x")).status_code == 400
        if paste:
            process.stdin.write(back.encode() + b"\n")
            process.stdin.flush()
        else:
            httpx.get(back)
        assert process.wait(30) == 0, process.stderr.read()

    return as_a_person


def ten_calls(pegboard, music, *tools):
    command = [sys.executable, "-c", TEN_CALLS, *tools]
    return subprocess.Popen(
        command, cwd=music / "src", env=pegboard.env, stdout=subprocess.PIPE, text=True
    )


def test_login_expiry_one_refresh_rotation_and_revocation(pegboard, provider, music, log_in):
    provider.lifetime = 0.01
    log_in()
    provider.lifetime = 3600

    processes = [ten_calls(pegboard, music) for _ in range(2)]
    assert [p.communicate(timeout=60)[0].split() for p in processes] == [["ada"] * 10] * 2
    assert provider.grants == ["authorization_code", "refresh_token"]

    provider.access.clear()  # so the rotated refresh token is needed
    assert pegboard("call", "music_me", "--from", music).stdout == "ada\n"

    provider.access.clear()
    provider.refresh.clear()
    error = pegboard.json("call", "music_me", "--from", music, status=1)["error"]
    assert error["type"] == "NotConfigured"
    assert "pegboard login music" in error["message"]
    stored = b"".join(path.read_bytes() for path in pegboard.home.iterdir())
    assert b"-token-number" not in stored
    assert b"app-secret" not in stored


def test_two_accounts_share_no_tokens_or_replies(pegboard, provider, music, log_in):
    pegboard.configure(plugins={"music_two": {"plugin": "music"}})
    log_in()
    provider.person = "bo"
    log_in("music_two")
    answers = ten_calls(pegboard, music, "music_me", "music_two_me").communicate(timeout=60)[0]
    assert answers.split() == ["ada", "bo"] * 10


def test_a_server_with_no_desktop_and_no_keyring(pegboard, provider, music, log_in):
    pegboard.env["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    pegboard.env |= {"MUSIC_CLIENT_ID": "app", "MUSIC_CLIENT_SECRET": "app-secret"}
    assert "save = " in pegboard("login", "music", "--from", music, status=1).stderr

    vault = f"open({str(pegboard.user / 'vault')!r}"
    show, save = f"print({vault}).read())", f"{vault}, 'w').write(input())"
    token = {"command": [sys.executable, "-c", show], "save": [sys.executable, "-c", save]}
    pegboard.configure(plugins={"music": {"token": token}})
    log_in(typed=b"\n", paste=True)
    provider.access.clear()

    assert pegboard("call", "music_me", "--from", music).stdout == "ada\n"
    assert json.loads((pegboard.user / "vault").read_text())["refresh_token"] in provider.refresh


def test_client_credentials_need_no_sign_in(pegboard, provider):
    folder = pegboard.project("music", PLUGIN.format(url=provider.url, authorize=None), build=False)
    pegboard.env |= {"MUSIC_CLIENT_ID": "app", "MUSIC_CLIENT_SECRET": "app-secret"}
    assert ten_calls(pegboard, folder).communicate(timeout=60)[0].count("the app") == 10
    assert provider.grants == ["client_credentials"]
