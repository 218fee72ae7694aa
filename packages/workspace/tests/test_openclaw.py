"""The real OpenClaw completes a turn through the bundle that `connect` writes."""

import json
import sys

import pytest

pytestmark = pytest.mark.openclaw

OFFLINE = dict.fromkeys(
    ("OPENCLAW_NO_AUTO_UPDATE", "OPENCLAW_DISABLE_BONJOUR", "OPENCLAW_OFFLINE"), 1
)


def test_a_turn_through_the_bundle(tmp_path, sh, servers, scripted_model):
    call = {"id": "pegboard__time_now", "args": {"zone": "Tokyo"}}
    url = scripted_model(("tool_search", {"query": "current time"}), ("tool_call", call))
    model = {"id": "m", "name": "m", "contextWindow": 128000, "maxTokens": 4096}
    provider = {"baseUrl": url, "apiKey": "unused", "api": "openai-completions", "models": [model]}
    settings = {
        "update": {"checkOnStart": False},
        "telemetry": {"enabled": False},
        "discovery": {"mdns": {"mode": "off"}},
        "gateway": {"mode": "local", "bind": "loopback"},
        "models": {"catalogRefresh": {"enabled": False}, "providers": {"scripted": provider}},
        "agents": {"defaults": {"model": {"primary": "scripted/m"}}},
        "plugins": {"slots": {"memory": "none"}},
    }
    (state := tmp_path / ".openclaw").mkdir()
    (state / "openclaw.json").write_text(json.dumps(settings))
    where = {
        "cwd": tmp_path,
        "HOME": tmp_path,
        "OPENCLAW_STATE_DIR": state,
        "DO_NOT_TRACK": 1,
        "CI": "true",
        **OFFLINE,
    }
    openclaw = servers.program("openclaw")

    sh(
        sys.executable,
        "-m",
        "pegboard_host",
        "connect",
        "openclaw",
        "time",
        "weather",
        "--to",
        "bundle",
        **where,
    )
    sh(openclaw, "plugins", "install", "./bundle", "--force", "--accept-capabilities", **where)
    answer = sh(openclaw, "agent", "--local", "--agent", "main", "-m", "Time in Tokyo?", **where)

    assert "Asia/Tokyo" in answer
    assert "trip-planning" in json.dumps(scripted_model.requests[0]["messages"])
