"""Documents on their way to MongoDB and back, as Extended JSON."""

import json
from typing import Any

from bson import json_util
from bson.codec_options import DatetimeConversion
from bson.errors import BSONError

from pegboard import InvalidArguments, PermissionDenied, shorten

LONGEST_VALUE = 2_000
ANY_DATE = json_util.JSONOptions(datetime_conversion=DatetimeConversion.DATETIME_AUTO)
REFUSED = {
    **dict.fromkeys(("$out", "$merge"), "writes to a collection"),
    **dict.fromkeys(("$where", "$function", "$accumulator", "$code"), "is JavaScript"),
    **dict.fromkeys(
        ("$currentOp", "$listSessions", "$listLocalSessions", "$changeStream"), "watches the server"
    ),
}
JOINS = ("$lookup", "$graphLookup", "$unionWith")
# Not the older {"$regex": ...} form: read as a value, it would lose the operators beside it.
TYPES = {
    *("$oid", "$date", "$numberInt", "$numberLong", "$numberDouble", "$numberDecimal"),
    *("$binary", "$uuid", "$timestamp", "$regularExpression", "$minKey", "$maxKey"),
}


def require_reading(value: Any) -> None:
    """Refuse an operator, at any depth, that does more than read this database."""
    if isinstance(value, list):
        for item in value:
            require_reading(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key in REFUSED or key.startswith("$_"):
                reason = REFUSED.get(key, "is internal to MongoDB")
                raise PermissionDenied(f"{key} {reason}, so nothing was run. Leave it out.")
            if key in JOINS and names_a_database(item):
                raise PermissionDenied(f"{key} must stay in this database. Name only a collection.")
            require_reading(item)


def names_a_database(join: Any) -> bool:
    return isinstance(join, dict) and ("db" in join or isinstance(join.get("from"), dict))


def to_bson(value: Any) -> Any:
    if isinstance(value, list):
        return [to_bson(item) for item in value]
    if not isinstance(value, dict):
        return value
    if len(value) != 1 or not value.keys() <= TYPES:
        return {key: to_bson(item) for key, item in value.items()}
    try:
        return json_util.loads(json.dumps(value), json_options=ANY_DATE)
    except (BSONError, ArithmeticError, LookupError, TypeError, ValueError):
        raise InvalidArguments(
            f"{shorten(json.dumps(value), 100)} is not valid Extended JSON. An $oid has 24 hex "
            'digits, a $date looks like "2027-03-31T00:00:00Z", and a number is given as text.'
        ) from None


def to_json(value: Any) -> Any:
    if isinstance(value, list):
        return [to_json(item) for item in value]
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    if isinstance(value, str):
        return shorten(value, LONGEST_VALUE)
    if isinstance(value, int) and abs(value) > 2**53:  # many readers of JSON would round it
        return {"$numberLong": str(int(value))}
    encoded = json.loads(json_util.dumps(value))
    return to_json(encoded) if isinstance(encoded, dict) else encoded
