"""An argument parser whose refusals are UsageErrors that offer the nearest valid name."""

import argparse
from collections.abc import Callable, Sequence
from decimal import Decimal, DecimalException
from typing import Any, NoReturn

from mtesim.util.errors import UsageError, unknown

_POWERS = {"K": 3, "M": 6, "G": 9, "T": 12}


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see --help)")

    def parse(self, words: Sequence[str]) -> argparse.Namespace:
        """Parse options wherever they stand among the other words."""
        for word in words:
            option = word.partition("=")[0]
            if option.startswith("--") and option not in ("--", *self._option_string_actions):
                raise unknown("option", option, self._option_string_actions)
        return self.parse_intermixed_args(words)


def one_of(what: str, choices: Sequence[str]) -> Callable[[str], str]:
    """An option's type, in place of `choices`."""

    def check(text: str) -> str:
        if text not in choices:
            raise unknown(what, text, choices)
        return text

    return check


def whole_number(low: int, high: int = 2**63 - 1) -> Callable[[str], int]:
    """An option's type."""

    def check(text: str) -> int:
        try:
            if low <= int(text) <= high:
                return int(text)
        except ValueError:
            pass
        span = f"{low} or more" if high == 2**63 - 1 else f"from {low} to {high}"
        raise argparse.ArgumentTypeError(f"expected a whole number, {span}, not {text!r}")

    return check


def large_number(low: int) -> Callable[[str], int]:
    """An option's type: a whole number that may also be written as 1e6 or 2.5G."""

    def check(text: str) -> int:
        power = _POWERS.get(text.strip()[-1:].upper(), 0)
        try:
            number = Decimal(text.strip()[:-1] if power else text).scaleb(power)
            if low <= number < 2**63 and number == number.to_integral_value():
                return int(number)
        except DecimalException:
            pass
        raise argparse.ArgumentTypeError(
            f"expected a whole number, {low} or more, such as 250000, 1e6 or 5G, not {text!r}"
        )

    return check


def assignment(text: str) -> tuple[str, str]:
    """An option's type: NAME=VALUE."""
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    return name, value


def percentage(text: str) -> float:
    """A number from 0.1 to 50, with or without a percent sign."""
    try:
        value = float(text.strip().removesuffix("%"))
    except ValueError:
        value = 0
    if not 0.1 <= value <= 50:
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage from 0.1 to 50")
    return value
