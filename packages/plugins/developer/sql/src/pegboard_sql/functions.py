"""The PostgreSQL functions that a query may not call.

A read-only transaction does not stop a function from opening another connection, ending a
session or taking back the superuser's role. PostgreSQL marks all that have effects VOLATILE.
"""

import re
from collections.abc import Iterable

from pegboard import PermissionDenied

# Those matched by name are marked STABLE, yet run SQL that they are handed as text.
# Without the collation, a Turkish locale would not take I to i.
SUSPECTS = """
    SELECT DISTINCT proname FROM pg_catalog.pg_proc
    WHERE strpos(lower($1 COLLATE "C"), lower(proname)) > 0
      AND NOT 'internal'::regtype = ANY (proargtypes)
      AND prorettype <> 'trigger'::regtype
      AND (provolatile = 'v' OR proname ~ '^(crosstab[0-9]?|connectby|xpath_table)$')
"""
HARMLESS = {
    *("random", "random_normal", "gen_random_uuid", "clock_timestamp", "timeofday", "pg_sleep"),
    *("pg_database_size", "pg_relation_size", "pg_total_relation_size", "pg_table_size"),
    *("pg_indexes_size", "pg_is_in_recovery", "pg_blocking_pids", "pg_partition_tree"),
}


def refuse_calls(sql: str, suspects: Iterable[str]) -> None:
    """Raise if `sql` may call one of `suspects`. It errs on the side of refusing."""
    if re.search(r'u&"', sql, re.IGNORECASE):
        raise PermissionDenied('A name written as U&"..." cannot be checked. Write it plainly.')
    # A comment could stand between a name and its bracket, so with one any mention counts.
    commented = "--" in sql or "/*" in sql
    for name in sorted(set(suspects) - HARMLESS):
        word = rf"(?<!\w){re.escape(name)}(?!\w)"
        # `value.name` is another way to write `name(value)`.
        call = word if commented else rf'{word}"?\s*\(|\.\s*"?{word}'
        if re.search(call, sql, re.IGNORECASE):
            raise PermissionDenied(
                f"The function {name} may have effects, so sql_query does not call it. If you "
                "mean a column, write its name alone, in a query without comments."
            )
