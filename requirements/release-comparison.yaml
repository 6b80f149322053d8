# Is release 2.5 no worse than 2.4? The data are simulated, by simulate.py.
title: Release 2.5 against release 2.4 (simulated data)

data:
  candidate: &objects
    path: data/objects-2.5.csv
    correlated_by: track
    largest_cluster: 3              # each object is recorded in three frames
    key: [track, frame]             # both releases saw the same frames, so they are compared in pairs
    actual: truth == 'pedestrian'
    predicted: score >= 1.5
    conditions:
      lighting: [day, night]
      weather: [clear, rain]
  previous:
    <<: *objects
    path: data/objects-2.4.csv

requirements:
  - id: REG-1
    title: Hardly more frames of pedestrians are missed than before
    criterion: miss_rate <= baseline + 2%
    baseline: previous
    per: [lighting, weather]
