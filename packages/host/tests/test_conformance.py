"""The official conformance suite, through a fixture plugin."""

import json
import subprocess
from pathlib import Path

import pytest
import yaml

pytestmark = pytest.mark.integration

NOT_OFFERED = Path(__file__).with_name("support") / "not_offered.yml"
FIXTURE = """
    simple = Agent("test_simple_prompt", "A prompt.", "This is a simple prompt for testing.", [])
    plugin = Plugin("test", agents=[simple], rate_limit="none")

    def offer(name, function, **options):
        function.__doc__ = "A fixture."
        plugin.tool(name=f"test_{name}", **options)(function)

    def fail():
        raise UpstreamError("This tool intentionally returns an error for testing")

    async def progress(ctx):
        for done in (0, 50, 100):
            await ctx.progress(done, 100)
            await asyncio.sleep(0.05)
        return "done"

    offer("simple_text", lambda: "This is a simple text response for testing.")
    offer("image_content", lambda: Media(b"png", "image/png"))
    offer("audio_content", lambda: Media(b"wav", "audio/wav"))
    offer("error_handling", fail)
    offer("tool_with_progress", progress)
    # Approval is our one use of elicitation, so these are writes.
    offer("elicitation", lambda message: "approved", effect="write")
    for name in ("elicitation", "request_state", "tampered_state"):
        offer(f"input_required_result_{name}", lambda: "state-ok", effect="write")
"""


@pytest.mark.parametrize("revision", ["2025-11-25", "2026-07-28"])
def test_every_scenario_passes_or_is_listed_with_its_reason(
    pegboard, serve_http, servers, revision
):
    url = serve_http("--from", pegboard.project("test", FIXTURE, build=False), "--no-auth").url
    listed = yaml.safe_load(NOT_OFFERED.read_text())
    reasons = [*listed["both"].values(), *listed[revision].values()]
    baseline = pegboard.folder / "baseline.yml"
    baseline.write_text(json.dumps({"server": [name for names in reasons for name in names]}))

    options = ["--url", url, "--requirements", revision, "--expected-failures", baseline]
    done = subprocess.run(
        [servers.program("conformance"), "server", *options],
        capture_output=True,
        text=True,
        cwd=pegboard.folder,
    )

    print(done.stdout)
    assert done.returncode == 0, done.stderr
