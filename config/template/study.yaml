# Your study. It states only what differs from the one that it extends.
#   plurality status study.yaml    what would be computed, and how long it would take
#   plurality run study.yaml       computes it, into results/study/
extends: smoke # about a minute; `quick` is large enough to learn

signalling: # null leaves this half out
  seeds: 2
  # topologies: [barabasi-albert, ring, { name: club, file: club.csv }]
  # centralities: [degree, betweenness]
  # controls: [random-pairing, untrained, rewired]
  # pictures: { folder: photos, factors: photos.csv }
  # sweep: { temperature: [1, 0.05] }

parity: # null leaves this half out
  runs: 2
  # add_connection: [0.01, 0.035, 0.15]
  # add_node: [0.005, 0.015, 0.05]
