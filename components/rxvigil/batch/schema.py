"""The types in `record.py`, as an Arrow schema and as the shape to which stored records are brought."""

import math
from collections.abc import Callable
from functools import cache
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, Union, get_args, get_origin, get_type_hints, is_typeddict

from rxvigil.record import Record

if TYPE_CHECKING:
    import pyarrow as pa

FRACTIONS = ("score", "scores", "categories")  # their 1.0 stays a float, whereas a dose of 500.0 is written 500


class ShapeError(ValueError):
    """A value is not of its type. The arguments are the fields that lead to it, outermost first."""


def _choices(kind: Any) -> tuple[Any, ...]:
    return get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)


def _arrow_type(kind: Any) -> "pa.DataType":
    import pyarrow as pa

    kind, *others = (choice for choice in _choices(kind) if choice is not NoneType)
    if others:  # an id may be a string or a number, and a column only one of them
        return pa.string()
    if is_typeddict(kind):
        return pa.struct({name: _arrow_type(inner) for name, inner in get_type_hints(kind).items()})
    if get_origin(kind) is list:
        return pa.list_(_arrow_type(get_args(kind)[0]))
    if get_origin(kind) is dict:
        return pa.map_(*map(_arrow_type, get_args(kind)))
    return {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}[kind]


@cache
def arrow_schema() -> "pa.Schema":
    """One row a note. Parquet files and Spark share it."""
    import pyarrow as pa

    return pa.schema(list(_arrow_type(Record)))


def conform(value: Any) -> Record:
    """A record from JSON or from Arrow, with every field that it lacks filled as a note that does not say."""
    return _shaper(Record, False)(value)


@cache
def _shaper(kind: Any, is_fraction: bool) -> Callable[[Any], Any]:
    """Built once for a type, since reading type hints is slow and records are many."""
    kinds = tuple(choice for choice in _choices(kind) if choice is not NoneType)
    if is_typeddict(kinds[0]):
        shape = _object_shaper(kinds[0])
    elif origin := get_origin(kinds[0]):
        shape = _collection_shaper(origin, _shaper(get_args(kinds[0])[-1], is_fraction))
    else:
        shape = _scalar_shaper(kinds, is_fraction)
    return (lambda value: None if value is None else shape(value)) if NoneType in _choices(kind) else shape


def _object_shaper(kind: Any) -> Callable[[Any], Any]:
    shapers = {name: _shaper(inner, name in FRACTIONS) for name, inner in get_type_hints(kind).items()}
    optional = kind.__optional_keys__

    def shape(value: Any) -> Any:
        if not isinstance(value, dict):
            raise ShapeError
        for name, shaper in shapers.items():
            if name in optional and value.get(name) is None:
                value.pop(name, None)
                continue
            try:
                value[name] = shaper(value.get(name))
            except ShapeError as error:
                raise ShapeError(name, *error.args) from None
        return value

    return shape


def _collection_shaper(origin: type, inner: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def shape(value: Any) -> Any:
        if value is None:
            return origin()
        if origin is list and isinstance(value, list):
            return [inner(item) for item in value]
        if origin is dict and isinstance(value, dict):
            return {key: inner(item) for key, item in value.items()}
        if origin is dict and isinstance(value, list) and all(isinstance(pair, tuple) for pair in value):
            return {key: inner(item) for key, item in value}  # Arrow's form of a map
        raise ShapeError

    return shape


def _scalar_shaper(kinds: tuple[type, ...], is_fraction: bool) -> Callable[[Any], Any]:
    allowed = (*kinds, int, float) if float in kinds or len(kinds) > 1 else kinds

    def shape(value: Any) -> Any:
        if isinstance(value, float) and not is_fraction and value.is_integer():
            value = int(value)
        if isinstance(value, allowed) and (not isinstance(value, float) or math.isfinite(value)):
            return value
        if value is None and bool in kinds:
            return False
        raise ShapeError

    return shape
