import asyncio

import pymongo
import pytest

from pegboard import InvalidArguments, NotConfigured, NotFound, PermissionDenied, Timeout

pytestmark = pytest.mark.integration


def spread(count):
    """Two stages that turn each document into `count` of them."""
    return [{"$set": {"n": {"$range": [0, count]}}}, {"$unwind": "$n"}]


ENDLESS = [*spread(10_000), *spread(10_000), *spread(10_000)]
RUNAWAY = [*ENDLESS, {"$group": {"_id": None, "sum": {"$sum": "$n"}}}]


@pytest.fixture(scope="module")
def url(servers):
    port = servers.free_port()
    where = ["--dbpath", servers.folder(), "--bind_ip", "127.0.0.1", "--port", port]
    servers.start(["mongod", *where, "--nounixsocket"], port)
    return f"mongodb://127.0.0.1:{port}"


@pytest.fixture(scope="module")
def client(url):
    with pymongo.MongoClient(url) as client:
        client.shop.orders.insert_many({"_id": n, "group": n % 2} for n in range(70))
        client.shop.create_collection("odd", viewOn="orders", pipeline=[{"$match": {"group": 1}}])
        yield client


@pytest.fixture(autouse=True)
def connected(tools, url, client):
    tools.configure(url=f"{url}/shop")


def running(client):
    ours = {"$match": {"ns": "shop.orders", "active": True}}
    return len(list(client.admin.aggregate([{"$currentOp": {}}, ours])))


def test_collections(tools):
    assert tools.ok("mongodb_collections")["items"] == [
        {"name": "odd", "kind": "view", "estimated_documents": None},
        {"name": "orders", "kind": "collection", "estimated_documents": 70},
    ]
    tools.fails("mongodb_find", NotFound, "orders", collection="ordres")


def test_one_of_several_databases_is_never_guessed(tools, url, client):
    client.other.notes.insert_one({})
    tools.configure(url=f"{url}/admin")
    tools.fails("mongodb_collections", InvalidArguments, "other, shop")


def test_pages_with_tied_sort_keys_hold_each_document_once(tools):
    arguments = {"collection": "orders", "sort": ["-group"], "fields": ["_id"], "limit": 40}
    first = tools.ok("mongodb_find", **arguments)
    second = tools.ok("mongodb_find", **arguments, cursor=first["next_cursor"])
    ids = [*range(1, 70, 2), *range(0, 70, 2)]
    assert first["items"] + second["items"] == [{"_id": n} for n in ids]
    assert second["next_cursor"] is None


def test_values_make_an_exact_round_trip(tools):
    document = {
        "_id": {"$oid": "65f000000000000000000001"},
        "total": {"$numberDecimal": "12345678901234567890.10"},
        "big": {"$numberLong": "9007199254740993"},
        "when": {"$date": "2026-09-03T10:00:00Z"},
        "far": {"$date": {"$numberLong": "999999999999999"}},
        "text": "Łódź 東京 $where",
    }
    place = {"database": "books", "collection": "ledger"}
    tools.ok("mongodb_insert", **place, documents=[document], create=True)
    assert tools.ok("mongodb_find", **place, filter={"big": 2**53 + 1})["items"] == [document]
    assert tools.ok("mongodb_find", **place, filter={"big": 2**53})["items"] == []


def test_a_partial_insert_says_how_far_it_came(tools, client):
    arguments = {"database": "books", "collection": "twice", "create": True}
    documents = [{"_id": 1}, {"_id": 1}, {"_id": 2}]
    tools.fails("mongodb_insert", InvalidArguments, "Document 2", **arguments, documents=documents)
    assert list(client.books.twice.find()) == [{"_id": 1}]


def test_a_pipeline_changes_nothing(tools, client, refused_stage):
    tools.fails(
        "mongodb_aggregate", PermissionDenied, collection="orders", pipeline=[refused_stage]
    )
    assert sorted(client.shop.list_collection_names()) == ["odd", "orders", "system.views"]


@pytest.mark.parametrize(
    "stage",
    [
        {"$out": "copy"},
        {"$merge": "copy"},
        {"$facet": {"a": [{"$out": "copy"}]}},
        {"$unionWith": {"coll": "orders", "pipeline": [{"$merge": "copy"}]}},
    ],
)
def test_the_server_itself_refuses_a_writing_stage(tools, client, monkeypatch, stage):
    monkeypatch.setattr("pegboard_mongodb.server.require_reading", lambda _: None)
    arguments = {"collection": "orders", "pipeline": [stage]}
    tools.fails("mongodb_aggregate", InvalidArguments, "MongoDB says", **arguments)
    assert "copy" not in client.shop.list_collection_names()


def test_a_huge_result_is_not_loaded(tools):
    data = tools.ok("mongodb_aggregate", collection="orders", pipeline=ENDLESS, limit=3)
    assert ([row["n"] for row in data["items"]], data["next_cursor"]) == ([0, 1, 2], "3")


def test_a_runaway_query_is_stopped_by_the_server(tools, client):
    tools.configure(timeout=0.3)
    tools.fails("mongodb_aggregate", Timeout, "stopped", collection="orders", pipeline=RUNAWAY)
    assert running(client) == 0


@pytest.mark.parametrize(
    "pipeline",
    [RUNAWAY, [{"$limit": 30}, {"$unionWith": {"coll": "orders", "pipeline": RUNAWAY}}]],
    ids=["first batch", "later batch"],
)
def test_cancelling_stops_the_query_on_the_server(tools, client, pipeline):
    tools.configure(timeout=100)

    async def until_running(count):
        seen = 0
        while seen < 3:  # the quick first batch is not the one to catch
            seen = seen + 1 if running(client) == count else 0
            await asyncio.sleep(0.02)

    async def cancel():
        arguments = {"collection": "orders", "pipeline": pipeline, "limit": 100}
        call = asyncio.ensure_future(tools.board.call("mongodb_aggregate", arguments))
        await until_running(1)
        call.cancel()
        await asyncio.wait([call])
        await until_running(0)
        return call

    assert tools.run(asyncio.wait_for(cancel(), 30)).cancelled()


def test_a_refused_login_keeps_the_password_hidden(tools, url):
    tools.configure(url=url.replace("//", "//stranger:hunter2@"))
    assert "hunter2" not in tools.fails("mongodb_collections", NotConfigured, "login").message
