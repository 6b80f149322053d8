"""`acceptance match`."""

from typing import Any

import click

from acceptance.cli import options


@click.command("match")
@click.argument("file", type=options.PATH, required=False)
@click.argument("data_set", required=False)
@click.option("--format", type=click.Choice(["coco", "kitti", "mot"]), help="The format of both sides.")
@click.option("--truth", type=options.PATH, metavar="PATH", help="The true boxes.")
@click.option("--detections", type=options.PATH, metavar="PATH", help="The detected boxes, with scores.")
@click.option("--iou", metavar="SHARE", help="The least overlap of a match.  [default: 0.5]")
@click.option(
    "--class", "classes", multiple=True, metavar="NAME", help="A class to judge. Repeat it for more."
)
@click.option("--attributes", type=options.PATH, metavar="PATH", help="A table to join to the images.")
@options.output("csv", "the matched table")
@options.output("json", "the counts and notes as JSON")
def command(
    file: str | None, data_set: str | None, csv_path: str | None, json_path: str | None, **keys: Any
) -> None:
    """Match detected boxes to true ones, and write the table.

    The table has a row for each object, each unmatched detection and each image. It is what `check`
    judges for a data set with `boxes`. Give a requirement FILE, which takes every key of `boxes`, or
    --format, --truth and --detections.

    \b
    Examples:
      acceptance match release.yaml --csv matched.csv
      acceptance match --format coco --truth gt.json --detections det.json --csv -
      acceptance match --format kitti --truth labels --detections results --class Car
    """
    from acceptance.api.match import match
    from acceptance.cli.outputs import Outputs

    with Outputs(csv=csv_path, json=json_path) as outputs:
        matched = match(file, data_set, **keys | {"classes": keys["classes"] or None})
        outputs.protect(matched.files)
        outputs.write("csv", matched.csv_chunks)
        outputs.write("json", matched.to_json)
        outputs.show(lambda: matched.to_text(plain=False))
        if not csv_path:
            outputs.show(lambda: "Add --csv PATH to write the table.\n")
