"""The PostgreSQL functions that a query may not call.

A read-only transaction does not stop a function from opening another connection, ending a
session or taking back the superuser's role. PostgreSQL marks all that have effects VOLATILE,
but takes a user's word for it, so the bodies of the user's functions are read as well.
"""

import re
from collections.abc import Callable, Iterable

from pegboard import PermissionDenied

# Each function whose name is in the text: whether it is suspect, and its body if that is SQL.
# Those matched by name are marked STABLE, yet run SQL that they are handed as text.
# Without the collation, a Turkish locale would not take I to i.
MENTIONED = """
    SELECT proname,
        provolatile = 'v' OR proname ~ '^(crosstab[0-9]?|connectby|xpath_table)$'
            OR lanname NOT IN ('internal', 'c', 'sql', 'plpgsql')
            OR (lanname = 'plpgsql' AND prosrc ~* '\\mexecute\\M'),
        CASE WHEN lanname IN ('sql', 'plpgsql') AND pronamespace <> 'pg_catalog'::regnamespace
            THEN coalesce(pg_get_function_sqlbody(p.oid), prosrc) END
    FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_language l ON l.oid = prolang
    WHERE strpos(lower($1 COLLATE "C"), lower(proname)) > 0
      AND NOT 'internal'::regtype = ANY (proargtypes)
      AND prorettype <> 'trigger'::regtype
    ORDER BY 1
"""
HARMLESS = {
    *("random", "random_normal", "gen_random_uuid", "clock_timestamp", "timeofday", "pg_sleep"),
    *("pg_database_size", "pg_relation_size", "pg_total_relation_size", "pg_table_size"),
    *("pg_indexes_size", "pg_is_in_recovery", "pg_blocking_pids", "pg_partition_tree"),
}


def refuse_calls(
    sql: str, mentioned: Callable[[str], Iterable[tuple[str, bool, str | None]]]
) -> None:
    """Raise if `sql` may call a suspect, itself or through other functions."""
    waiting, seen = [sql], {sql}
    while waiting:
        text = waiting.pop()
        if re.search(r'u&"', text, re.IGNORECASE):
            raise PermissionDenied('A name written as U&"..." cannot be checked. Write it plainly.')
        for name, suspect, body in mentioned(text):
            if name in HARMLESS or not may_call(text, name):
                continue
            if suspect:
                advice = (
                    "If you mean a column, write its name alone, in a query without comments."
                    if text is sql
                    else "Leave out the function of yours that uses it."
                )
                raise PermissionDenied(
                    f"The function {name} may have effects, so sql_query does not call it. {advice}"
                )
            if body and body not in seen:
                seen.add(body)
                waiting.append(body)


def may_call(sql: str, name: str) -> bool:
    """It errs on the side of yes."""
    word = rf"(?<!\w){re.escape(name)}(?!\w)"
    # A comment could stand between a name and its bracket, so with one any mention counts.
    commented = "--" in sql or "/*" in sql
    # `value.name` is another way to write `name(value)`.
    call = word if commented else rf'{word}"?\s*\(|\.\s*"?{word}'
    return bool(re.search(call, sql, re.IGNORECASE))
