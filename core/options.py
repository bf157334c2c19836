"""The options of a query, each declared once, on the dataclass field that holds it.

    seed: Annotated[int, Option("seed", WHOLE, "Decides the random choices.", "Seed")] = 0

The URL, the command-line flag with its help, and the field under Advanced all come from that.
`pathlens --help` loads this module and the declarations, so they import no heavy library.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import Field, dataclass, field, fields, is_dataclass
from typing import Any

from .errors import InputError


@dataclass(frozen=True)
class TextForm:
    """How a value is written in a URL and on the command line."""

    metavar: str  # stands for the value in --help
    parse: Callable[[str], Any] = str
    write: Callable[[Any], str] = str
    example: str = "10"  # shown when `parse` raises ValueError
    choices: Mapping[str, str] = field(default_factory=dict, hash=False)  # value: title


@dataclass(frozen=True)
class Option:
    name: str  # in the URL, and of the flag
    form: TextForm
    help: str  # with none, --help leaves the flag out
    label: str = ""  # of its field under Advanced; with none, no field is made for it
    many: bool = False  # the value is a tuple, and the option is given once for each item

    def read(self, text: str) -> Any:
        try:
            return self.form.parse(text)
        except ValueError:
            message = f"Cannot read {text!r} as {self.name}. Write it like {self.form.example}."
            raise InputError(message) from None


def option_of(declared: Field[Any]) -> Option:
    option: Option = declared.type.__metadata__[0]  # type: ignore[union-attr]
    return option


def options_of(kind: Any) -> dict[str, Option]:
    """The options of a dataclass and of the dataclasses in it, by field name."""
    options: dict[str, Option] = {}
    for one in fields(kind):
        options |= options_of(one.type) if is_dataclass(one.type) else {one.name: option_of(one)}
    return options


def one_of(titles: Mapping[str, str]) -> TextForm:
    return TextForm("", choices=titles)


def pair_of(parse: Callable[[str], Any], separator: str, metavar: str, example: str) -> TextForm:
    def parse_both(text: str) -> tuple[Any, Any]:
        first, second = text.split(separator, 1)
        return parse(first), parse(second)

    return TextForm(metavar, parse_both, _joined(separator), example)


def range_of(parse: Callable[[str], Any], metavar: str, example: str) -> TextForm:
    """`low..high`. Either end may be left out, and a single value is both ends."""
    both = pair_of(lambda end: parse(end) if end else None, "..", metavar, example)
    return TextForm(
        metavar,
        lambda text: both.parse(text if ".." in text else f"{text}..{text}"),
        both.write,
        example,
    )


def list_of(parse: Callable[[str], Any], example: str) -> TextForm:
    return TextForm(example, lambda text: tuple(map(parse, text.split(","))), _joined(","), example)


def finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


def _joined(separator: str) -> Callable[[Iterable[Any]], str]:
    return lambda values: separator.join("" if value is None else str(value) for value in values)


def _write_number(value: float) -> str:
    return str(float(value)).removesuffix(".0")  # so that 5 and 5.0 are the same query


NAME = TextForm("NAME")
WHOLE = TextForm("N", int)
NUMBER = TextForm("X", finite, _write_number)
METRES = TextForm("M", finite, _write_number)  # a field shows it in kilometres

DATASET = Option("dataset", NAME, "Use an imported dataset, not files.")
REVISION = Option("revision", WHOLE, "The dataset as it was at revision N.")
