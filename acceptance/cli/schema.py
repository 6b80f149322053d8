"""`acceptance schema`."""

import click


@click.command("schema")
@click.option("--result", is_flag=True, help="Print the schema of what 'check --json' writes instead.")
def command(result: bool) -> None:
    """Print the JSON Schema of requirement files.

    An editor with a YAML language server then completes and explains the keys, if the requirement file
    starts with this line:

    \b
      # yaml-language-server: $schema=acceptance.schema.json

    \b
    Examples:
      acceptance schema > acceptance.schema.json
      acceptance schema --result
    """
    from acceptance.api.schema import schema
    from acceptance.cli.outputs import Outputs

    with Outputs(json="-") as outputs:
        outputs.write("json", lambda: schema(of_result=result))
