from dataclasses import dataclass
from typing import Annotated

import click

from pathlens.commands.options import query_flags
from pathlens.components.widgets.controls import option_fields
from pathlens.core.options import METRES, Option
from pathlens.core.workspace.params import read_params, write_params


@dataclass(frozen=True)
class Settings:
    walk_m: Annotated[float, Option("walk", METRES, "The longest walk.", "Walk")] = 400


def test_one_declaration_gives_an_option_its_url_form_flag_help_and_field():
    assert write_params(Settings(250), Settings()) == [("walk", "250")]
    assert read_params(Settings, [("walk", "250")]) == {"walk_m": 250}

    (flag,) = click.command("lines")(query_flags(Settings)(lambda walk: None)).params
    assert (flag.opts, flag.help) == (["--walk"], "The longest walk.")

    options = option_fields.labelled_options(Settings)
    field = option_fields.option_field("id", options["walk_m"], 250)
    assert (field.label, field.value, field.suffix) == ("Walk", 0.25, " km")
    assert option_fields.entered_values(options, {"walk_m": 0.3}) == {"walk_m": 300}
    assert option_fields.entered_values(options, {"walk_m": ""}) == {}
