"""`acceptance sign`."""

import click

from acceptance.cli import options


@click.command("sign")
@click.argument("pack", type=options.PATH)
@click.option("--key", required=True, type=options.PATH, metavar="FILE", help="Your private key of OpenSSH.")
@click.option("--role", required=True, metavar="ROLE", help="The role in which you sign.")
def command(pack: str, key: str, role: str) -> None:
    """Add your signature to a pack.

    OpenSSH's ssh-keygen signs the pack's manifest and the role. If the requirement file has `signers`, the
    role must be one of them. An altered pack is refused.

    \b
    Examples:
      acceptance sign release-2.4.zip --key ~/.ssh/id_ed25519 --role "safety manager"
    """
    from acceptance.api.pack import sign

    click.echo(sign(pack, key, role), nl=False)
