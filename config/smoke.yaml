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
  evaluation:
    pairs: 2
    games: 640
  pictures:
    train: 256
    held_out: 128
parity:
  runs: 2
  add_connection: [0.15, 0.5]
  add_node: [0.015, 0.05]
  neat:
    population: 150
    generations: 150
    connection_attempts: 10
  experiments:
    feed_forward: { runs: 1 }
    final_bit: { runs: 1 }
    crowding:
      runs: 1
      compatibility_threshold: [1.5, 3]
      excess_coefficient: []
      disjoint_coefficient: []
      weight_coefficient: []
    niches: { runs: 1 }
    pareto: { runs: 1 }
    lengths: { runs: 1, bits: [4, 8] }
    units: { runs: 1 }
