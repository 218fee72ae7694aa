"""Rates and sizes as people write them."""

import re
from functools import lru_cache
from typing import NamedTuple

_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400}
_BYTES = {"B": 1, "KB": 10**3, "MB": 10**6, "GB": 10**9}


class Rate(NamedTuple):
    calls: int
    seconds: float


@lru_cache(maxsize=256)
def parse_rate(text: str) -> Rate | None:
    """Read "60/minute" or "1/3 seconds". "none" means no limit."""
    if text == "none":
        return None
    match = re.fullmatch(r"([1-9]\d*) ?/ ?([1-9]\d*)? ?(second|minute|hour|day)s?", text)
    if not match:
        raise ValueError(f'{text!r} is not a rate. Write "60/minute", "1/3 seconds" or "none".')
    return Rate(int(match[1]), int(match[2] or 1) * _SECONDS[match[3]])


def parse_size(text: str) -> int:
    """Read "1MB" as a number of bytes."""
    match = re.fullmatch(r"(\d+) ?([KMG]?B)", text)
    if not match:
        raise ValueError(f'{text!r} is not a size. Write "500KB" or "1MB".')
    return int(match[1]) * _BYTES[match[2]]
