"""Checks JSON against the makers' own types, strictly: a field that a type lacks is refused, as the services do."""

import collections.abc
import functools
import types
import typing
from typing import Any

import pydantic
import typing_extensions

Json = dict[str, Any]
WRAPPERS = (typing.Annotated, typing_extensions.Required, typing_extensions.NotRequired, typing_extensions.ReadOnly)


class Refusal(Exception):
    """The service would answer 400. `is_mistake` is false where the hub could not have known."""

    def __init__(self, message: str, is_mistake: bool = True) -> None:
        super().__init__(message)
        self.is_mistake = is_mistake


def require(holds: object, message: str) -> None:
    if not holds:
        raise Refusal(message)


def conform(value: Any, hint: Any) -> None:
    """For the SDKs whose requests are TypedDicts."""
    if fault := mismatch(value, hint, "body"):
        raise Refusal(fault)


def conform_model(value: Any, model: Any) -> None:
    """For the SDKs whose requests are pydantic models."""
    try:
        extras = extra_fields(model.model_validate(value))
    except pydantic.ValidationError as error:
        raise Refusal(str(error)[:1000]) from None
    require(not extras, f"{model.__name__} has no field {extras}")


def built(hint: Any, **fields: Any) -> Json:
    """The JSON that the maker's type writes for these fields."""
    value = adapter(hint).validate_python(fields)
    require(not extra_fields(value), f"{hint} has no field {extra_fields(value)}")
    result: Json = value.model_dump(mode="json", by_alias=True, exclude_none=True)
    return result


@functools.cache
def adapter(hint: Any) -> Any:
    return pydantic.TypeAdapter(hint)


def extra_fields(value: Any) -> list[str]:
    if isinstance(value, list):
        return [name for item in value for name in extra_fields(item)]
    if not isinstance(value, pydantic.BaseModel):
        return []
    return [*(value.model_extra or {}), *extra_fields(list(value.__dict__.values()))]


@functools.cache
def fields_of(hint: Any) -> Json:
    return typing_extensions.get_type_hints(hint, include_extras=True)


def is_required(owner: Any, name: str) -> bool:
    """An annotation that is evaluated late does not reach `__required_keys__`."""
    origin: Any = typing_extensions.get_origin(fields_of(owner)[name])
    if origin in (typing_extensions.Required, typing_extensions.NotRequired):
        return origin is typing_extensions.Required
    return name in owner.__required_keys__


def mismatch(value: Any, hint: Any, path: str) -> str | None:
    origin, arguments = typing_extensions.get_origin(hint), typing_extensions.get_args(hint)
    if hint in (Any, object):
        return None
    if origin in WRAPPERS:
        return mismatch(value, arguments[0], path)
    if hasattr(hint, "__value__"):
        return mismatch(value, arguments[0] if arguments and value is not None else hint.__value__, path)
    if hasattr(hint, "__supertype__"):
        return mismatch(value, hint.__supertype__, path)
    if isinstance(hint, typing.TypeVar | typing_extensions.TypeVar):
        return f"{path}: null is expected"
    if origin in (typing.Union, types.UnionType):
        return mismatch_of_union(value, arguments, path)
    if origin in (typing.Literal, typing_extensions.Literal):
        return None if value in arguments else f"{path}: {value!r} is none of {arguments}"
    if typing_extensions.is_typeddict(hint):
        return mismatch_of_fields(value, hint, path)
    if origin in (dict, collections.abc.Mapping):
        return None if isinstance(value, dict) else f"{path}: an object is expected"
    if origin is not None:
        if not isinstance(value, list):
            return f"{path}: a list is expected"
        faults = (mismatch(item, arguments[0], f"{path}.{at}") for at, item in enumerate(value))
        return next(filter(None, faults), None)
    kinds = (int, float) if hint is float else type(None) if hint is None else hint
    return None if isinstance(value, kinds) else f"{path}: {hint} is expected"


def mismatch_of_union(value: Any, choices: tuple[Any, ...], path: str) -> str | None:
    faults = []
    for choice in choices:
        fault = mismatch(value, choice, path)
        if fault is None:
            return None
        faults.append(fault)
    return max(faults, key=lambda fault: ("is not supported" in fault, fault.split(":")[0].count(".")))


def mismatch_of_fields(value: Any, hint: Any, path: str) -> str | None:
    if not isinstance(value, dict):
        return f"{path}: an object is expected"
    fields = fields_of(hint)
    # Some SDKs spell a field that is a Python built-in with a final underscore.
    value = {f"{name}_" if f"{name}_" in fields else name: inner for name, inner in value.items()}
    for name in sorted(value, key=lambda name: name not in ("type", "role")):
        if name not in fields:
            return f"{path}: property '{name}' is not supported"
        if fault := mismatch(value[name], fields[name], f"{path}.{name}"):
            return fault
    missing = [name for name in fields if name not in value and is_required(hint, name)]
    return f"{path}: {missing} is required" if missing else None
