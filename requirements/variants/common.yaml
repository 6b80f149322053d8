# What two variants share. The data are simulated, by simulate.py.
parameters: {results: ../data/objects-2.4.csv, far_limit: 10%}
data:
  objects:
    path: ${results}
    correlated_by: track
    weigh: clusters
    actual: truth == 'pedestrian'
    predicted: score >= 1.5
    conditions:
      class: {column: age, values: [adult, child]}
      distance: {column: distance_m, edges: [0, 20, 40, 80], labels: [near, middle, far]}
requirements:
  - id: PED
    criterion: miss_rate <= 3%
    per: [class, distance]
    limits:
      - {distance: near, limit: 1.5%}
      - {distance: near, class: child, limit: 1%}
      - {distance: middle, class: child, limit: 2%}
      - {distance: far, limit: ${far_limit}}
