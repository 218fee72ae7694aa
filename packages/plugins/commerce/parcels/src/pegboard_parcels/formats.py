"""The formats of tracking numbers, and their check digits."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Literal

Carrier = Literal["ups", "fedex", "usps", "dhl"]


def weighted_sum(digits: Sequence[str], weights: Sequence[int]) -> int:
    return sum(int(digit) * weight for digit, weight in zip(digits, cycle(weights)))


def gs1_digit(serial: str) -> int:
    return -weighted_sum(serial[::-1], (3, 1)) % 10


def ups_digit(serial: str) -> int:
    """Letters count as digits: A is 2, B is 3, and so on round."""
    digits = [str((ord(c) - ord("A") + 2) % 10) if c.isalpha() else c for c in serial]
    return -weighted_sum(digits, (1, 2)) % 10


def fedex_digit(serial: str) -> int:
    return weighted_sum(serial[::-1], (1, 3, 7)) % 11 % 10


def dhl_digit(serial: str) -> int:
    return int(serial) % 7


def postal_digit(serial: str) -> int:
    """The Universal Postal Union's S10 standard."""
    digit = 11 - weighted_sum(serial, (8, 6, 4, 2, 3, 5, 9, 7)) % 11
    return {10: 0, 11: 5}.get(digit, digit)


@dataclass(frozen=True)
class Format:
    """Where there is a `check`, the pattern's two groups are the serial and its check digit."""

    carrier: Carrier | None
    name: str
    pattern: str
    check: Callable[[str], int] | None = None

    def fits(self, number: str) -> bool:
        return bool(re.fullmatch(self.pattern, number))

    def accepts(self, number: str) -> bool:
        found = re.fullmatch(self.pattern, number)
        return bool(found and (not self.check or self.check(found[1]) == int(found[2])))


# Where formats overlap, the likelier comes first. A USPS barcode may start with 420 and a ZIP code.
FORMATS = (
    Format("ups", "UPS", r"1Z([A-Z\d]{15})(\d)", ups_digit),
    Format("ups", "UPS waybill", r"[AHJKTV](\d{9})(\d)", ups_digit),
    Format("usps", "USPS", r"(?:420\d{5}|420\d{9})?(9[1-5]\d{19})(\d)", gs1_digit),
    Format("usps", "USPS", r"(?:420\d{5})?(9[2-5]\d{23}|94\d{27})(\d)", gs1_digit),
    Format("usps", "USPS", r"(\d{19})(\d)", gs1_digit),
    Format("usps", "USPS", r"(\d{19})(\d)", lambda serial: gs1_digit(f"91{serial}")),  # 91 implied
    Format("usps", "USPS international", r"[A-Z]{2}(\d{8})(\d)US", postal_digit),
    Format(None, "international post", r"[A-Z]{2}(\d{8})(\d)(?!US)[A-Z]{2}", postal_digit),
    Format("fedex", "FedEx", r"(\d{11})(\d)", fedex_digit),
    Format("fedex", "FedEx Ground", r"(?:96\d{5})?(\d{14})(\d)", gs1_digit),
    Format("fedex", "FedEx barcode", r"(?!420)\d{20}(\d{13})(\d)", fedex_digit),
    Format("dhl", "DHL Express", r"(\d{9,10})(\d)", dhl_digit),
    Format("dhl", "DHL piece", r"J(?:J?D|VGL)\d{9,20}"),
    Format("dhl", "DHL eCommerce", r"GM\d[A-Z\d]{15,38}"),
)
