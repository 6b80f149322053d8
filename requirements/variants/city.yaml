title: City variant (simulated data)
include: [common.yaml]
