"""Coordinates as people write them."""

import re

from pegboard.core.errors import InvalidArguments

_DEGREES = r"([+-]?[0-9]{1,3}(?:\.[0-9]+)?) *°? *"
_PAIR = re.compile(rf"\(?{_DEGREES}([NS]?)[ ,;]+{_DEGREES}([EW]?)\)?", re.IGNORECASE)


def parse_coordinates(text: str) -> tuple[float, float] | None:
    """Latitude and longitude from "48.85, 2.35" or "33.9°S 151.2°E"; None for anything else."""
    found = _PAIR.fullmatch(text.strip().replace("−", "-"))
    if not found:
        return None
    latitude = -abs(float(found[1])) if found[2].upper() == "S" else float(found[1])
    longitude = -abs(float(found[3])) if found[4].upper() == "W" else float(found[3])
    if abs(latitude) > 90 or abs(longitude) > 180:
        raise InvalidArguments(
            f"{text!r} is off the map. Give the latitude (-90 to 90) first, then the longitude."
        )
    return latitude, longitude
