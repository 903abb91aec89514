import json
from typing import Annotated

from typer import Argument

import htrseg
from htrseg.cli import arguments as arg
from htrseg.cli.console import print_table


def models(
    model: Annotated[
        str | None,
        Argument(metavar="[MODEL]", help="A bundled name, a file, a folder or hf:OWNER/NAME."),
    ] = None,
    as_json: arg.Json = False,
) -> None:
    """List the bundled models, or describe one."""
    facts = htrseg.describe_model(model) if model else htrseg.list_models()
    if as_json:
        print(json.dumps(facts))
    elif model:
        import yaml

        print(yaml.safe_dump(facts, sort_keys=False, allow_unicode=True), end="")
    else:
        rows = [
            (name, about["role"], f"{about['parameters']:,}", f"{about['bytes'] / 1e6:.1f}")
            for name, about in facts.items()
        ]
        print_table(("Name", "Role", "Parameters", "MB"), rows)
