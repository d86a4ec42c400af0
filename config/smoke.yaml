# Every rule in about a minute. Too small for its results to mean anything.
extends: quick
signalling:
  seeds: 2
  topologies: [erdos-renyi, watts-strogatz, barabasi-albert]
  centralities: [degree]
  agents: 8
  edges: 12
  pairings: 4
  games_per_pairing: 320
  learning_rate: 0.001
  evaluation:
    pairs: 2
    games: 640
  pictures:
    train: 256
    held_out: 128
parity:
  runs: 2
  add_connection: [0.035, 0.15]
  add_node: [0.015, 0.05]
  neat: { population: 100, generations: 50 }
  experiments: null
