title: Highway variant (simulated data)
include: [common.yaml]
parameters: {results: ../data/objects-2.5.csv, far_limit: 2%}
