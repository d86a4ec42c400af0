"""Checking settings, and saying in one line what is wrong with them."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from plurality.settings import InputError, Json
from plurality.study.nested import flatten

Model = TypeVar("Model", bound=BaseModel)
# In place of pydantic's names for types.
EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "tuple": "a list",
    "list": "a list",
    "model": "a mapping of settings",
}


def validate(model: type[Model], values: Json, origins: Mapping[str, str]) -> Model:
    """`origins` says where each dotted name was written; that of "" stands for all the others."""
    try:
        settings = model.model_validate(values)
    except ValidationError as error:
        raise InputError(_located(*_first_fault(model, error), origins)) from None
    read = flatten(settings.model_dump())
    for name, value in flatten(values).items():
        # pydantic would take `true` for the number 1.
        if isinstance(value, bool) and not isinstance(read.get(name, value), bool):
            raise InputError(_located(name, f"should be a number, not {str(value).lower()}", origins))
    return settings


def _first_fault(model: type[BaseModel], error: ValidationError) -> tuple[str, str]:
    # A misspelt key is the likeliest cause of whatever else is wrong.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    path = [str(part) for part in fault["loc"]]
    if fault["type"] == "extra_forbidden":
        problem = f"unknown setting. {_suggestion(model, path)}"
    elif fault["type"] == "value_error":
        problem = fault["msg"].removeprefix("Value error, ")
    elif fault["type"] == "missing":
        problem = "is missing"
    else:
        expected = EXPECTED.get(fault["type"].partition("_")[0])
        wish = f"should be {expected}" if expected else fault["msg"].removeprefix("Input ")
        problem = f"{wish}, not {fault['input']!r}"
    return ".".join(path), problem


def _suggestion(model: type[BaseModel], path: list[str]) -> str:
    *parents, key = path
    prefix = "".join(f"{part}." for part in parents if not part.isdigit())
    names = list(_setting_names(model))
    siblings = [name.removeprefix(prefix) for name in names if name.rpartition(".")[0] == prefix[:-1]]
    if nearest := get_close_matches(key, siblings, n=1, cutoff=0.75):
        return f"Did you mean {nearest[0]}?"
    if misplaced := [name for name in names if name.rpartition(".")[2] == key]:
        return f"Did you mean {min(misplaced, key=len)}?"
    return f"The nearest known one is {get_close_matches(key, siblings, n=1, cutoff=0)[0]}."


def _setting_names(annotation: Any) -> Iterator[str]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield name
            yield from (f"{name}.{inner}" for inner in _setting_names(field.annotation))
    for argument in get_args(annotation):
        yield from _setting_names(argument)


def _located(name: str, problem: str, origins: Mapping[str, str]) -> str:
    nearest = name
    while nearest and nearest not in origins:
        nearest = nearest.rpartition(".")[0]
    message = ": ".join(filter(None, (origins.get(nearest), name, problem)))
    return message if message.endswith((".", "?")) else f"{message}."
