"""Refusing a rule for repeating that would take too long to expand.

Anyone can send an invitation, and the expansion walks every date from the first one, in a thread
that cannot be stopped.
"""

from math import prod
from typing import Any

MOST_A_DAY = 96
MOST_IN_ALL = 1_000_000

_PERIODS_A_DAY = {"SECONDLY": 86400, "MINUTELY": 1440, "HOURLY": 24}
_MULTIPLIERS = {"SECONDLY": (), "MINUTELY": ("BYSECOND",), "HOURLY": ("BYMINUTE", "BYSECOND")}
# With these a rule may never match, and is then tried period by period up to the year 9999.
_SIEVES = ("BYSETPOS", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO", "BYEASTER")


def is_excessive(rule: Any, years: int) -> bool:
    """Whether following `rule` for this many years is too much work."""
    if set(rule) <= {"FREQ", "INTERVAL", "COUNT"} and 0 < rule.get("COUNT", [0])[0] <= MOST_A_DAY:
        return False
    frequency, interval = rule["FREQ"][0], rule.get("INTERVAL", [1])[0]
    periods = _PERIODS_A_DAY.get(frequency, 1)
    if interval < 1 or (periods > 1 and any(part in rule for part in _SIEVES)):
        return True
    parts = _MULTIPLIERS.get(frequency, ("BYHOUR", "BYMINUTE", "BYSECOND"))
    a_day = max(periods / interval, 1) * prod(len(rule[part]) for part in parts if part in rule)
    return bool(a_day > MOST_A_DAY or a_day * 366 * years > MOST_IN_ALL)
