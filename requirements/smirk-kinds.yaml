# One of each kind of performance requirement in the safety case of SMIRK, a pedestrian braking system by
# RISE (https://github.com/RI-SE/smirk). The limits are SMIRK's. The data are not: they are simulated, by
# simulate.py, and say nothing about SMIRK.
title: Five kinds of perception requirement, after SMIRK (simulated data)

data:
  pedestrians:                      # one row for each pedestrian in each frame
    path: data/tracks.csv
    correlated_by: track
    largest_cluster: 10             # each pedestrian is recorded in ten frames
    order: frame
    actual: true
    predicted: score >= 0
    fill: {score: -inf}             # a pedestrian who was not detected has no score
  sequences:                        # one row for each recorded sequence
    path: data/sequences.csv
    correlated_by: sequence
    burst: 3                        # one sequence holds three false positives at most
    exposure: {images: images}
    metrics:
      false_positives: {events: false_positives}

requirements:
  - id: RECALL
    title: Pedestrians within 80 m are detected
    criterion: recall >= 93%
    where: distance_m <= 80
  - id: NEAR
    title: Pedestrians within 50 m are seldom missed
    criterion: miss_rate <= 7%
    where: distance_m <= 50
  - id: GHOSTS
    title: Few images hold a false positive
    criterion: false_positives <= 0.1% per image
  - id: RUNS
    title: Misses seldom come close together
    criterion: miss_rate <= 3%
    window: 2 of 5
    where: distance_m <= 80
  - id: POSITION
    title: Detected pedestrians are placed within 50 cm
    rationale: No sample can show that every position is that close, so this asks it of 99%.
    criterion: p99(position_error_m) <= 0.5
    data: pedestrians
    where: distance_m <= 80 and not miss
