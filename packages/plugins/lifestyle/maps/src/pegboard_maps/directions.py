"""OSRM's manoeuvres in words."""

from typing import Any

from pegboard_maps.models import Step

_COMPASS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")
# OSRM asks that any other type be treated as a turn.
_PHRASES = {
    "new name": "Continue",
    "notification": "Continue",
    "merge": "Merge {way}",
    "fork": "Keep {way}",
    "on ramp": "Take the ramp {way}",
    "off ramp": "Take the exit {way}",
    "end of road": "At the end of the road, turn {way}",
}


def read_step(step: Any) -> Step:
    instruction, kind = _action(step["maneuver"]), step["maneuver"]["type"]
    if kind != "arrive" and (road := step["name"] or step.get("ref")):
        instruction += f" {'on' if kind == 'depart' else 'onto'} {road}"
    return Step(instruction=instruction, distance_m=round(step["distance"]))


def _action(maneuver: Any) -> str:
    kind, way = maneuver["type"], maneuver.get("modifier")
    if kind == "depart":
        return f"Head {_COMPASS[round(maneuver['bearing_after'] / 45) % 8]}"
    if kind == "arrive":
        return "Arrive"
    if kind in ("roundabout", "rotary"):
        number = maneuver.get("exit")
        return f"At the roundabout, take exit {number}" if number else "Enter the roundabout"
    if kind in ("exit roundabout", "exit rotary"):
        return "Leave the roundabout"
    if not way:
        return "Continue"
    if way == "uturn":
        return "Make a U-turn"
    return _PHRASES.get(kind, "Go straight" if way == "straight" else "Turn {way}").format(way=way)
