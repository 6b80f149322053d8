"""`acceptance verify`."""

import click

from acceptance.cli import options


@click.command("verify")
@click.argument("result", type=options.PATH)
@click.option(
    "--requirements", type=options.PATH, metavar="FILE", help="The requirement file, if it has moved."
)
@options.data
@options.json
@options.memory
@options.engine
@options.master
def command(
    result: str,
    requirements: str | None,
    data: dict[str, list[str]],
    json_path: str | None,
    memory: str | None,
    engine: str,
    master: str | None,
) -> None:
    """Check that a stored result still follows from its inputs.

    Hashes the requirement file and the data again, and recomputes. Exits with 0 if all agrees, whatever
    the verdict, and with 1 and each difference if not.

    \b
    Examples:
      acceptance verify result.json
      acceptance verify result.json --requirements archive/release.yaml --data objects=archive/run7.csv
    """
    from acceptance.api.verify import verify
    from acceptance.cli.outputs import Outputs

    given = [path for paths in data.values() for path in paths]
    with Outputs(json=json_path, inputs=[result, *given]) as outputs:
        with outputs.hooks() as hooks:
            found = verify(
                result, requirements, data, engine=engine, master=master, memory=memory, hooks=hooks
            )
        outputs.protect(found.inputs)
        outputs.write("json", found.to_json)
        outputs.show(found.__str__)
    raise SystemExit(0 if found.agrees else 1)
