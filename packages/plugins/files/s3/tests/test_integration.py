import socket
from contextlib import ExitStack

import httpx
import pytest

from pegboard import InvalidArguments, NotConfigured, NotFound
from pegboard_s3.service import Config, sign

pytestmark = pytest.mark.integration

KEYS = {"access_key_id": "example-id", "secret_access_key": "example-secret"}
PORTS = [
    f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")
]


@pytest.fixture(scope="module")
def endpoint(servers):
    with ExitStack() as held:  # held together, so that no two are the same
        probes = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in PORTS]
        ports = [probe.getsockname()[1] for probe in probes]
    servers.start(
        [
            *("weed", "server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", f"-dir={servers.folder()}"),
            *("-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=20"),
            *("-s3", "-s3.port.iceberg=0"),
            *(f"-{name}={port}" for name, port in zip(PORTS, ports, strict=True)),
        ],
        ports[0],
        env={f"AWS_{name.upper()}": value for name, value in KEYS.items()},
    )
    return f"http://127.0.0.1:{ports[0]}"


@pytest.fixture
def bucket(tools, endpoint):
    """The bucket that all tests share, and a.txt to upload."""
    name = "reports"
    url = httpx.URL(f"{endpoint}/{name}")
    headers = tools.run(sign(Config(**KEYS), "PUT", url, {}, "UNSIGNED-PAYLOAD"))
    assert httpx.put(url, headers=headers, trust_env=False).status_code in (200, 409)
    tools.configure(base_url=endpoint, **KEYS)
    tools.use_loopback()
    (tools.root / "a.txt").write_text("first")
    return name


def names(page):
    return [item["name"] for item in page["items"]]


def test_round_trip(tools, bucket):
    data = bytes(range(256)) * 8000
    (tools.root / "a.bin").write_bytes(data)
    target = {"bucket": bucket, "key": "deep/a.bin"}

    tools.ok("s3_upload", path="a.bin", **target)
    tools.ok("s3_download", path="copy.bin", **target)

    assert (tools.root / "copy.bin").read_bytes() == data
    assert bucket in names(tools.ok("s3_list"))
    assert names(tools.ok("s3_list", bucket=bucket, prefix="de")) == ["deep/"]
    assert tools.ok("s3_list", bucket=bucket, prefix="de", recursive=True)["items"][0][
        "bytes"
    ] == len(data)
    assert tools.ok("s3_delete", **target)["recoverable"] is False
    tools.fails("s3_read", NotFound, **target)
    tools.fails("s3_delete", NotFound, "nothing was deleted", **target)


def test_odd_keys(tools, bucket):
    for key in (
        "a b/c d.txt",
        "a+b/c+d",
        "Łódź/東京 🌧",
        "100%25/a%20b",
        "q?x=1&y/#z",
        "{~}/(*)'!,:@",
    ):
        tools.ok("s3_upload", path="a.txt", bucket=bucket, key=key)
        prefix = key.partition("/")[0] + "/"
        assert prefix in names(tools.ok("s3_list", bucket=bucket))
        assert names(tools.ok("s3_list", bucket=bucket, prefix=prefix)) == [key]
        assert tools.ok("s3_read", bucket=bucket, key=key)["text"] == "first"
        tools.ok("s3_delete", bucket=bucket, key=key)


def test_paging(tools, bucket):
    keys = [f"page {number}+é" for number in range(5)]
    for key in keys:
        tools.ok("s3_upload", path="a.txt", bucket=bucket, key=key)

    pages = [tools.ok("s3_list", bucket=bucket, prefix="page ", limit=2)]
    while cursor := pages[-1]["next_cursor"]:
        pages.append(tools.ok("s3_list", bucket=bucket, prefix="page ", limit=2, cursor=cursor))

    assert [names(page) for page in pages] == [keys[:2], keys[2:4], keys[4:]]


def test_no_silent_overwrite(tools, bucket):
    target = {"bucket": bucket, "key": "a.txt"}
    tools.ok("s3_upload", path="a.txt", **target)
    (tools.root / "a.txt").write_text("second")

    tools.fails("s3_upload", InvalidArguments, "overwrite", path="a.txt", **target)
    assert tools.ok("s3_read", **target)["text"] == "first"
    tools.ok("s3_upload", path="a.txt", overwrite=True, **target)
    assert tools.ok("s3_read", **target)["text"] == "second"


def test_wrong_secret(tools, bucket):
    tools.configure(secret_access_key="not-the-secret")
    tools.fails("s3_list", NotConfigured, "pegboard login s3", bucket=bucket)
    tools.fails("s3_upload", NotConfigured, "rejected", path="a.txt", bucket=bucket, key="a")


def test_missing_bucket(tools, bucket):
    tools.fails("s3_list", NotFound, "bucket", bucket="no-such-bucket")
