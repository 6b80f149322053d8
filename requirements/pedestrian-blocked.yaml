# A release that is blocked: it misses pedestrians at night in the rain, it claims fog without a test in
# fog, and its urban drives settle nothing either way. The data are simulated, by simulate.py.
title: Pedestrian detection, release 2.5 (simulated data)
confidence: 95%

data:
  objects:                          # one row for each object in each frame
    path: data/objects-2.5.csv
    row: frame                      # what reports call a row
    correlated_by: track            # the frames of one object fail together
    largest_cluster: 3              # each object is recorded in three frames
    key: [track, frame]
    actual: truth == 'pedestrian'
    predicted: score >= 1.5
    conditions:
      lighting: [day, night]
      weather: [clear, rain, fog]
      age: [adult, child]
      distance: {column: distance_m, edges: [0, 20, 40, 80]}
  drives:                           # one row for each drive
    path: data/drives-2.5.csv
    correlated_by: drive
    burst: 2                        # one cause brakes the car twice at most
    exposure: {km: distance_km}
    conditions:
      road: [urban, rural, highway]
    metrics:
      phantom_brakes: {events: phantom_brakes}

requirements:
  - id: PED-1
    title: Pedestrians are detected by day and night, in any weather
    rationale: An average over all conditions would hide a weakness in one of them.
    traces: [SG-1]
    criterion: miss_rate <= 2%
    per: [lighting, weather]
  - id: PED-2
    title: Children are detected as reliably as adults
    traces: [SG-1]
    criterion: miss_rate <= 2%
    per: [age, lighting]
  - id: PED-3
    title: Pedestrians are detected throughout the braking distance
    traces: [SG-1]
    criterion: miss_rate <= 2%
    per: distance
  - id: FA-1
    title: Other objects are seldom taken for pedestrians
    traces: [SG-2]
    criterion: false_positive_rate <= 3%
  - id: FA-2
    title: The car seldom brakes for nothing
    rationale: Needless braking risks a collision from behind.
    traces: [SG-2]
    criterion: phantom_brakes <= 2 per 10,000 km
    per: road
