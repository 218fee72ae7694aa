import hashlib

import pytest

from pegboard import InvalidArguments, NotConfigured, NotFound, PermissionDenied, UpstreamError

HOST = "https://s3.eu-west-1.amazonaws.com"
OBJECT = f"{HOST}/reports/2026/summary.txt"
SUMMARY = {"bucket": "reports", "key": "2026/summary.txt"}
TEXT = b"Sales rose 4% in September.\n"


@pytest.fixture(autouse=True)
def configured(tools):
    tools.configure(access_key_id="example-id", secret_access_key="a-secret", region="eu-west-1")


@pytest.fixture
def local_file(tools):
    (tools.root / "summary.txt").write_bytes(TEXT)
    return tools.root / "summary.txt"


def listing(inside, truncated="false"):
    return (
        '<ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/">'
        f"<IsTruncated>{truncated}</IsTruncated>{inside}</ListBucketResult>"
    )


def contents(key):
    return (
        f"<Contents><Key>{key}</Key><Size>28</Size>"
        "<LastModified>2026-10-01T08:00:00.000Z</LastModified></Contents>"
    )


def error(code):
    return f"<Error><Code>{code}</Code><Message>The store's reason</Message></Error>"


def test_list(tools):
    folder = "<CommonPrefixes><Prefix>2026/drafts/</Prefix></CommonPrefixes>"
    route = tools.http.get(f"{HOST}/reports").respond(
        text=listing(contents("2026/summary.txt") + folder)
    )

    data = tools.ok("s3_list", bucket="reports", prefix="2026/")

    assert route.calls.last.request.url.query == (
        b"list-type=2&prefix=2026%2F&delimiter=%2F&max-keys=50&encoding-type=url"
    )
    assert [tuple(item.values()) for item in data["items"]] == [
        ("2026/drafts/", "folder", None, None),
        ("2026/summary.txt", "object", 28, "2026-10-01T08:00:00Z"),
    ]


@pytest.mark.parametrize(
    ("marker", "name"), [("<EncodingType>url</EncodingType>", "a b+c"), ("", "a+b%2Bc")]
)
def test_keys_are_decoded_only_if_the_store_encoded_them(tools, marker, name):
    tools.http.get(f"{HOST}/reports").respond(text=listing(marker + contents("a+b%2Bc")))
    assert tools.ok("s3_list", bucket="reports")["items"][0]["name"] == name


def test_an_empty_page_may_still_go_on(tools):
    page = listing("<NextContinuationToken>2/b=</NextContinuationToken>", "true")
    tools.http.get(f"{HOST}/reports", params={"continuation-token": "1+a="}).respond(text=page)
    data = tools.ok("s3_list", bucket="reports", cursor="1+a=")
    assert (data["items"], data["next_cursor"]) == ([], "2/b=")


@pytest.mark.parametrize("body", ["<html></html>", "Welcome", listing("", "true")])
def test_a_damaged_listing_is_not_an_empty_one(tools, body):
    tools.http.get(f"{HOST}/reports").respond(text=body)
    tools.fails("s3_list", UpstreamError, bucket="reports")


def test_read_is_signed_for_the_region(tools):
    tools.configure(session_token="a-session")
    route = tools.http.get(OBJECT).respond(content=TEXT)

    assert tools.ok("s3_read", **SUMMARY)["text"] == TEXT.decode()

    headers = route.calls.last.request.headers
    assert headers["authorization"].startswith("AWS4-HMAC-SHA256 Credential=example-id/")
    assert "/eu-west-1/s3/aws4_request" in headers["authorization"]
    assert headers["x-amz-security-token"] == "a-session"


def test_read_pages_text_and_refuses_the_rest(tools):
    tools.http.get(OBJECT).respond(content=TEXT * 500)
    first = tools.ok("s3_read", **SUMMARY)
    rest = tools.ok("s3_read", **SUMMARY, cursor=first["next_cursor"])
    assert first["text"] + rest["text"] == TEXT.decode() * 500

    tools.http.get(f"{HOST}/reports/a.bin").respond(content=bytes(range(256)))
    tools.fails("s3_read", InvalidArguments, "s3_download", bucket="reports", key="a.bin")


def test_download_replaces_nothing_unasked(tools):
    route = tools.http.get(OBJECT).respond(content=TEXT)
    assert tools.ok("s3_download", **SUMMARY) == {**SUMMARY, "path": "summary.txt", "bytes": 28}
    assert (tools.root / "summary.txt").read_bytes() == TEXT

    tools.fails("s3_download", InvalidArguments, "overwrite", **SUMMARY)
    tools.fails("s3_download", PermissionDenied, "outside", **SUMMARY, path="../summary.txt")
    assert route.call_count == 1


def test_upload(tools, local_file):
    tools.http.head(OBJECT).respond(404)
    route = tools.http.put(OBJECT).respond(200)

    assert tools.ok("s3_upload", path="summary.txt", **SUMMARY)["bytes"] == 28

    request = route.calls.last.request
    assert request.content == TEXT
    assert request.headers["x-amz-content-sha256"] == hashlib.sha256(TEXT).hexdigest()
    assert request.headers["if-none-match"] == "*"
    assert request.headers["content-type"] == "text/plain"


@pytest.mark.parametrize(("head", "puts"), [(200, 0), (404, 1), (403, 1)])
def test_upload_does_not_replace_even_what_appeared_meanwhile(tools, local_file, head, puts):
    tools.http.head(OBJECT).respond(head)
    route = tools.http.put(OBJECT).respond(412, text=error("PreconditionFailed"))
    arguments = {"path": "summary.txt", "bucket": "reports", "key": "2026/"}
    tools.fails("s3_upload", InvalidArguments, "2026/summary.txt is already", **arguments)
    assert route.call_count == puts


@pytest.mark.parametrize(("version", "recoverable"), [("3Lk", True), ("null", False)])
def test_delete(tools, version, recoverable):
    tools.http.head(OBJECT).respond(200, headers={"x-amz-version-id": version})
    route = tools.http.delete(OBJECT).respond(204, headers={"x-amz-delete-marker": "true"})
    assert tools.ok("s3_delete", **SUMMARY) == {**SUMMARY, "recoverable": recoverable}
    assert route.call_count == 1


@pytest.mark.parametrize(
    ("bucket", "key"), [("reports", ""), ("reports", "a/../b"), ("reports", "."), ("a/b", "c")]
)
def test_a_name_cannot_lead_to_another_target(tools, bucket, key):
    tools.fails("s3_delete", InvalidArguments, bucket=bucket, key=key)


@pytest.mark.parametrize(
    ("status", "code", "kind", "says"),
    [
        (301, "PermanentRedirect", NotConfigured, 'region = "us-west-2"'),
        (400, "AuthorizationHeaderMalformed", NotConfigured, 'region = "us-west-2"'),
        (400, "ExpiredToken", NotConfigured, "pegboard login s3"),
        (403, "AccessDenied", PermissionDenied, "The store's reason"),
        (404, "NoSuchKey", NotFound, "The store's reason"),
    ],
)
def test_errors(tools, status, code, kind, says):
    headers = {"x-amz-bucket-region": "us-west-2"}
    tools.http.get(OBJECT).respond(status, text=error(code), headers=headers)
    tools.fails("s3_read", kind, says, **SUMMARY)
