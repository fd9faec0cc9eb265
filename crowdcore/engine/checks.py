"""Refusing options that make no sense, and tables that would not fit in memory."""

import math
from numbers import Integral, Real

from crowdcore.errors import InputError

MAX_TABLE = 2**27
"""The most numbers in one array of a fit: 1 GiB, of which a fit holds a few at a time."""


def check_whole(name: str, value: object, *, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, and it is {value!r}.")


def check_number(name: str, value: object, *, zero_allowed: bool = False) -> None:
    if not (isinstance(value, Real) and (0 < float(value) < math.inf or (zero_allowed and value == 0))):
        wanted = "0 or more" if zero_allowed else "more than 0"
        raise InputError(f"{name} must be a number that is {wanted}, and it is {value!r}.")


def check_table_size(what: str, n_numbers: int, remedy: str) -> None:
    if n_numbers > MAX_TABLE:
        raise InputError(f"{what} would take {n_numbers * 8 / 2**30:,.1f} GB of memory, several times over. {remedy}")
