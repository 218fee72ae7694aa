from datetime import UTC, datetime
from types import SimpleNamespace
from unittest.mock import AsyncMock, MagicMock

import pymongo
import pytest
from bson import Decimal128, Int64, ObjectId
from pymongo import errors

from pegboard import (
    InvalidArguments,
    NotConfigured,
    NotFound,
    OutcomeUnknown,
    PermissionDenied,
    Timeout,
    UpstreamError,
)

ID = "65f000000000000000000001"


def cursor_of(rows):
    cursor = MagicMock()
    cursor.__aenter__.return_value = cursor
    cursor.__aiter__.return_value = rows
    return cursor


@pytest.fixture
def orders(tools, monkeypatch):
    """The one collection of a client that opens no connection."""
    client, database, collection = MagicMock(), MagicMock(), AsyncMock()
    client.__getitem__.return_value = client.get_default_database.return_value = database
    database.name, database.__getitem__.return_value = "shop", collection
    kinds = {"orders": "collection", "large": "view", "system.views": "collection"}
    listed = cursor_of([{"name": name, "type": kind} for name, kind in kinds.items()])
    database.list_collections = AsyncMock(return_value=listed)
    collection.aggregate.return_value = cursor_of([])
    monkeypatch.setattr(pymongo, "AsyncMongoClient", lambda *_, **__: client)
    tools.configure(url="mongodb://127.0.0.1/shop")
    return collection


def test_collections(tools, orders):
    orders.estimated_document_count.return_value = 1200
    assert tools.ok("mongodb_collections", database="shop")["items"] == [
        {"name": "large", "kind": "view", "estimated_documents": None},
        {"name": "orders", "kind": "collection", "estimated_documents": 1200},
    ]


def test_find(tools, orders):
    placed = datetime(2026, 9, 3, tzinfo=UTC)
    orders.aggregate.return_value = cursor_of([{"_id": ObjectId(ID), "placed": placed}])

    data = tools.ok(
        "mongodb_find", collection="orders", filter={"customer": "ada"}, sort=["-placed"]
    )

    assert data["items"] == [{"_id": {"$oid": ID}, "placed": {"$date": "2026-09-03T00:00:00Z"}}]
    assert orders.aggregate.call_args.args[0] == [
        {"$match": {"customer": "ada"}},
        {"$sort": {"placed": -1, "_id": 1}},
        {"$skip": 0},
        {"$limit": 11},
    ]


def test_aggregate(tools, orders):
    orders.aggregate.return_value = cursor_of([{"_id": "ada", "spent": Decimal128("20.50")}])
    pipeline = [{"$group": {"_id": "$customer", "spent": {"$sum": "$total"}}}]
    data = tools.ok("mongodb_aggregate", collection="orders", pipeline=pipeline)
    assert data["items"] == [{"_id": "ada", "spent": {"$numberDecimal": "20.50"}}]
    assert orders.aggregate.call_args.kwargs["maxTimeMS"] == 20_000


def test_a_filter_keeps_its_types_and_operators(tools, orders):
    name = {"$regex": "^a", "$ne": "ada"}
    data = tools.ok("mongodb_find", collection="orders", filter={"_id": {"$oid": ID}, "name": name})
    assert orders.aggregate.call_args.args[0][0] == {"$match": {"_id": ObjectId(ID), "name": name}}
    assert (data["items"], data["next_cursor"]) == ([], None)


def test_values_that_json_cannot_hold(tools, orders):
    row = {"big": Int64(2**53 + 1), "small": Int64(7), "odd": [float("nan")], "text": "x" * 9000}
    orders.aggregate.return_value = cursor_of([row] * 30)
    data = tools.ok("mongodb_find", collection="orders", limit=100, cursor="5")
    assert data["items"][0] == {
        "big": {"$numberLong": "9007199254740993"},
        "small": 7,
        "odd": [{"$numberDouble": "NaN"}],
        "text": "x" * 1999 + "…",
    }
    assert (len(data["items"]), data["next_cursor"]) == (14, "19")


@pytest.mark.parametrize("value", [{"$oid": "12"}, {"$date": "May"}, {"$numberDecimal": "x"}])
def test_broken_extended_json(tools, orders, value):
    tools.fails(
        "mongodb_find", InvalidArguments, "Extended", collection="orders", filter={"a": value}
    )


def test_a_stage_that_does_more_than_read_is_never_sent(tools, orders, refused_stage):
    tools.fails(
        "mongodb_aggregate", PermissionDenied, collection="orders", pipeline=[refused_stage]
    )
    orders.aggregate.assert_not_called()


def test_find_is_guarded_too(tools, orders):
    tools.fails("mongodb_find", PermissionDenied, collection="orders", filter={"$where": "true"})
    tools.fails("mongodb_find", PermissionDenied, collection="system.users", database="admin")


@pytest.mark.parametrize(
    ("raised", "error"),
    [
        (errors.ExecutionTimeout("slow"), Timeout),
        (errors.ServerSelectionTimeoutError("down"), UpstreamError),
        (errors.OperationFailure("Authentication failed.", 18), NotConfigured),
        (errors.OperationFailure("not authorized", 13), PermissionDenied),
    ],
)
def test_errors(tools, orders, raised, error):
    orders.aggregate.side_effect = raised
    tools.fails("mongodb_find", error, collection="orders")


def test_insert(tools, orders):
    documents = [{"_id": 3, "customer": "bob"}]
    orders.insert_many.return_value = SimpleNamespace(inserted_ids=[3])

    assert tools.ok("mongodb_insert", collection="orders", documents=documents)["ids"] == [3]
    tools.fails("mongodb_insert", NotFound, "orders", collection="order", documents=documents)
    orders.insert_many.assert_called_once_with(documents)

    orders.insert_many.side_effect = errors.AutoReconnect("closed")
    tools.fails("mongodb_insert", OutcomeUnknown, collection="orders", documents=documents)


def test_a_broken_connection_string_is_not_repeated(tools):
    tools.configure(url="mongodb://ada:hun@ter2@127.0.0.1/shop")
    assert "ter2" not in tools.fails("mongodb_collections", NotConfigured).message
