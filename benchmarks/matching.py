"""Times box matching against pycocotools, from the JSON files to the matches, on simulated scenes.

    python benchmarks/matching.py [--images 5000] [--repeats 3]

pycocotools is given the same job: one IoU, one range of areas, and no accumulation. Imports are not timed.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pycocotools.cocoeval  # noqa: F401

from acceptance.spec.boxes import Boxes
from acceptance.tables.boxes import match

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "helpers"))
from box_scenes import box, evaluate_with_pycocotools, truth_file

TARGET = 5
SCENES = {  # share of the images, classes, objects an image, stray detections an image
    "80 classes, as in COCO": (1, 80, 7, 40),
    "road users, 3 classes": (2, 3, 8, 10),
    "pedestrians, 1 class": (4, 1, 2, 2),
    "crowds, 1 class": (0.1, 1, 100, 50),
}


def write_scene(folder, images, classes, objects, strays):
    rng = np.random.default_rng(0)

    def scattered(count):
        bbox = np.hstack([rng.uniform(0, 1200, (count, 2)), rng.uniform(20, 150, (count, 2))])
        return rng.integers(1, images + 1, count), bbox, rng.integers(1, classes + 1, count)

    def records(image, bbox, category):
        return map(box, image.tolist(), bbox.round(2).tolist(), category.tolist())

    image, bbox, category = scattered(images * objects)
    truth = [
        each | {"area": 1, "iscrowd": int(rng.random() < 0.01)} for each in records(image, bbox, category)
    ]
    near = records(image, np.abs(bbox + rng.normal(0, 4, bbox.shape)), category)
    found = [
        each | {"score": round(rng.random(), 4)} for each in (*near, *records(*scattered(images * strays)))
    ]
    found.sort(key=lambda each: each["image_id"])
    names = [f"class {n}" for n in range(classes)]
    (folder / "gt.json").write_text(json.dumps(truth_file(truth, images, names) | {"info": {}}))
    (folder / "det.json").write_text(json.dumps(found))
    return len(truth), len(found)


def ours(folder):
    start = time.perf_counter()
    columns = match(Boxes(format="coco", truth="gt.json", detections="det.json"), folder).columns
    seconds = time.perf_counter() - start
    return seconds, np.count_nonzero(columns["kind"] == "detection")


def theirs(folder):
    start = time.perf_counter()
    run = evaluate_with_pycocotools(folder / "gt.json", folder / "det.json", 0.5)
    seconds = time.perf_counter() - start
    return seconds, sum(np.count_nonzero(image["dtMatches"] == 0) for image in run.evalImgs if image)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--images", type=int, default=5000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print("| scene | images | objects | detections | pycocotools | acceptance | ratio |\n" + "|---" * 7 + "|")
    ratios = []
    for name, (share, *contents) in SCENES.items():
        images = max(1, int(share * options.images))
        with tempfile.TemporaryDirectory() as folder:
            objects, detections = write_scene(Path(folder), images, *contents)
            runs = np.array([(theirs(Path(folder)), ours(Path(folder))) for _ in range(options.repeats)])
        if len(set(runs[:, :, 1].flat)) != 1:
            sys.exit(f"{name}: the two disagree on the number of false alarms.")
        slow, fast = np.median(runs[:, :, 0], axis=0)
        ratios.append(slow / fast)
        sizes = f"{images:,} | {objects:,} | {detections:,}"
        print(f"| {name} | {sizes} | {slow:.2f} s | {fast:.2f} s | {slow / fast:.1f} |", flush=True)
    if min(ratios) < TARGET:
        sys.exit(f"Matching is less than {TARGET} times as fast as pycocotools.")


if __name__ == "__main__":
    main()
