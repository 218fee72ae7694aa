import pytest

SCRIPT = {"body": "function() { return 1 }", "args": [], "lang": "js"}
REFUSED = {
    "out": {"$out": "copy"},
    "merge": {"$merge": {"into": "copy"}},
    "facet": {"$facet": {"a": [{"$out": "copy"}]}},
    "lookup": {"$lookup": {"from": "orders", "as": "a", "pipeline": [{"$merge": "copy"}]}},
    "union": {"$unionWith": {"coll": "orders", "pipeline": [{"$facet": {"a": [{"$out": "b"}]}}]}},
    "where": {"$match": {"$or": [{"$where": "true"}]}},
    "function": {"$match": {"$expr": {"$function": SCRIPT}}},
    "accumulator": {"$group": {"_id": 1, "a": {"$accumulator": {"lang": "js"}}}},
    "code": {"$set": {"a": {"$code": "1"}}},
    "internal": {"$set": {"a": {"$_internalJsEmit": {}}}},
    "oplog": {"$lookup": {"from": {"db": "local", "coll": "oplog.rs"}, "as": "a", "pipeline": []}},
    "users": {"$unionWith": {"db": "admin", "coll": "system.users"}},
}


@pytest.fixture(params=REFUSED)
def refused_stage(request):
    return REFUSED[request.param]
