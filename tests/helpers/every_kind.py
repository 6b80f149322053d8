"""A small release with one requirement of each kind, on simulated counts that can be checked by eye."""

import acceptance

REQUIREMENTS = """\
title: Every kind of requirement (simulated data)
data:
  frames: &frames
    path: new.csv
    correlated_by: track
    largest_cluster: 4
    order: frame
    key: [track, frame]
    actual: true
    predicted: score >= 0.5
    fill: {score: -inf}
    conditions: {light: [day, night], sky: [clear, fog]}
  before: {<<: *frames, path: old.csv}
  scores: {path: scores.csv, correlated_by: none, actual: label == 1, predicted: score >= 0.5}
  drives: &drives
    path: drives.csv
    correlated_by: none
    exposure: {km: km, images: images}
    metrics: {brakes: {events: brakes}}
  earlier_drives: {<<: *drives, metrics: {brakes: {events: brakes_before}}}
requirements:
  - {id: GRID, data: frames, criterion: miss_rate <= 10%, per: [light, sky], traces: [SG-1],
     except: [{light: day, sky: fog, reason: no fog by day}]}
  - {id: WEIGH, data: frames, criterion: recall >= 90%, weigh: clusters, where: frame > 0}
  - {id: COLLAPSE, data: frames, criterion: miss_rate <= 15%, collapse: any}
  - {id: WINDOW, data: frames, criterion: miss_rate <= 5%, window: 2 of 3}
  - {id: QUANTILE, data: frames, criterion: p99(error) <= 0.5}
  - {id: MAX, data: frames, criterion: max(error) <= 0.2, method: observed}
  - {id: MIX, data: frames, criterion: recall >= 97%, mix: {light: {day: 80%, night: 20%}}}
  - {id: PAIRED, data: frames, baseline: before, criterion: miss_rate <= baseline + 1%, collapse: any,
     per: light}
  - {id: RATIO, data: drives, baseline: earlier_drives, criterion: brakes <= 2 * baseline per km}
  - {id: SEQUENTIAL, data: drives, criterion: "brakes <= 2 per 10,000 km", method: sequential,
     expect: "1 per 10,000 km"}
  - {id: IMAGES, data: drives, criterion: brakes <= 0.1% per image}
  - {id: AUC, data: scores, criterion: auc >= 0.8}
  - {id: PREVALENCE, data: scores, criterion: precision >= 5%, prevalence: 1%}
  - {id: PRECISION, data: scores, criterion: precision >= 30%, at_least: 500}
waivers:
  - {requirement: GRID, slice: {light: night, sky: fog}, reason: off in fog, approved_by: safety board,
     expires: 2099-01-01}
"""


def _frames(missed_tracks):
    """100 tracks of 4 frames, the last 50 by night. A missed track misses its first two frames."""
    yield "track,frame,light,sky,score,error"
    for track in range(100):
        for frame in range(4):
            score = "" if track in missed_tracks and frame < 2 else 0.9
            yield f"{track},{frame},{'night' if track >= 50 else 'day'},clear,{score},{frame / 10}"


def checked(folder):
    tables = {
        "new.csv": _frames(range(90, 100)),
        "old.csv": _frames([50, 99]),
        "scores.csv": ["label,score", *["1,0.9"] * 18, *["1,0.1"] * 2, *["0,0.9"] * 8, *["0,0.1"] * 72],
        "drives.csv": ["km,images,brakes,brakes_before", *["10000,1000,1,1"] * 2, "20000,2000,0,2"],
    }
    for name, lines in tables.items():
        (folder / name).write_text("\n".join(lines) + "\n")
    (folder / "kinds.yaml").write_text(REQUIREMENTS)
    return acceptance.check(folder / "kinds.yaml", labels={"build": "1234"})
