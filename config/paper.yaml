# The sources at full size, for a GPU or a cluster.
extends: quick
signalling:
  seeds: 3
  games_per_pairing: 1024000
  encoder: authors
  initialisation: authors
  distractors: independent
  evaluation:
    pairs: 10
    games: 320000
parity:
  runs: 10
  add_connection: [0.01, 0.02, 0.035, 0.075, 0.15]
  add_node: [0.005, 0.015, 0.03, 0.05]
