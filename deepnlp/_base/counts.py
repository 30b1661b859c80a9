"""Checks the whole numbers that are arguments rather than options, in the engine's words."""

from numbers import Integral

from deepnlp._base.errors import InputError


def checked_count(name: str, value: object, least: int = 1, most: int = 2**31 - 1) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{name} must be an integer from {least} to {most}, not {value!r}")
    return int(value)


def checked_top(k: object) -> int:
    """How many of the best results to give. Any number past those there are means all."""
    return checked_count("k", min(int(k), 2**31 - 1) if isinstance(k, Integral) else k)


def checked_seed(random_state: object) -> int:
    return checked_count("random_state", random_state, 0, 2**63 - 1)
