import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from pegboard.core.units import Rate
from pegboard.runtime.sqlite_store import SqliteStore
from pegboard_host.redis_store import RedisStore

CODE = """
    plugin = Plugin("demo", storage="1KB")
    plugin.tool(name="demo_read")(lambda: "read")

    @plugin.tool(effect="write")
    async def demo_add(ctx) -> int:
        await ctx.storage.set("n", total := await ctx.storage.get("n", 0) + 1)
        return total
"""


@pytest.fixture
def valkey(servers):
    """Starts Valkey, each time on the same port."""
    port = servers.free_port()

    def start():
        return servers.start(
            ["valkey-server", "--bind", "127.0.0.1", "--port", port, "--save", ""], port
        )

    start.url = f"redis://127.0.0.1:{port}"
    return start


@pytest.mark.parametrize("kind", ["sqlite", pytest.param("valkey", marks=pytest.mark.integration)])
def test_both_stores_keep_the_same_promises(run, tmp_path, valkey, kind):
    store = valkey() and RedisStore(valkey.url) if kind == "valkey" else SqliteStore(tmp_path)

    async def steps():
        assert await store.put("s", "a", "é" * 4, quota=10)
        assert not await store.put("s", "b", "1", quota=10)
        assert not await store.put("s", "a", "2", replace=False)
        assert await store.put("s", "brief", "3", seconds=0.05)
        time.sleep(0.1)
        assert (await store.items("s"), await store.get("other", "a")) == ({"a": "éééé"}, None)
        assert [await store.take("s", "a"), await store.take("s", "a")] == ["éééé", None]
        waits = [await store.admit("k", Rate(2, 3600)) for _ in range(3)]
        assert [round(wait, -2) for wait in waits] == [0, 0, 3600]
        await store.aclose()

    run(steps())


@pytest.mark.integration
def test_two_hosts_share_limits_approvals_and_storage(pegboard, serve_http, modern_call, valkey):
    server, folder, hosts = valkey(), pegboard.project("demo", CODE, build=False), []
    for name in ("one", "two"):
        (config := pegboard.folder / "shared.toml").write_text(f'store = "{valkey.url}"')
        pegboard.env["PEGBOARD_HOME"] = str(pegboard.folder / name)
        hosts.append(serve_http("--from", folder, "--no-auth", "--config", config).url)

    def call(host, tool):
        return modern_call(hosts[host % 2], tool).json()["result"]["content"][0]["text"]

    with ThreadPoolExecutor(10) as pool:
        assert list(pool.map(lambda n: call(n, "demo_read"), range(150))).count("read") == 60
        for total in ("1", "2"):
            id = call(0, "demo_add").partition("pegboard approve ")[2][:10]
            pegboard("approve", id, "--config", config)
            answers = pool.map(call, [int(total)] * 5, ["demo_add"] * 5)
            assert [answer for answer in answers if answer.isdigit()] == [total]

    pegboard("allow", "demo_add", "--config", config, "--from", folder)
    server.terminate()
    server.wait()
    assert "shared store cannot be reached" in call(0, "demo_add")
    assert call(1, "demo_read") == "read"
    valkey()
    assert [call(host, "demo_add") for host in (0, 1)] == ["1", "2"]
