"""`acceptance pack`."""

import click

from acceptance.cli import options


@click.command("pack")
@click.argument("result", type=options.PATH)
@click.option("--out", required=True, type=options.PATH, metavar="PATH", help="The ZIP file to write.")
@options.moved_requirements
def command(result: str, out: str, requirements: str | None) -> None:
    """Put a stored result and its report into one file, to be signed.

    The pack also holds the requirement files, and a manifest of their hashes and the data's. It holds no
    data files.

    \b
    Examples:
      acceptance pack result.json --out release-2.4.zip
    """
    from acceptance.api.pack import pack

    if out == "-":
        raise click.BadParameter("a pack is a ZIP file. Give it a name.", param_hint="--out")
    click.echo(pack(result, out, requirements), nl=False)
