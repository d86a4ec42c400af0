# The published result: hours on two cores.
extends: quick
signalling:
  seeds: 10
  games_per_pairing: 102400
  evaluation:
    pairs: 10
    games: 320000
  # Do our own choices hide an effect? Reported apart from the verdicts.
  extra_arms:
    - { name: proportional, topology: barabasi-albert, centrality: betweenness, sampling: proportional }
    - { name: authors-ba, topology: barabasi-albert, centrality: betweenness, initialisation: authors }
    - { name: authors-random, topology: random-pairing, initialisation: authors }
parity:
  runs: 50
  add_connection: [0.01, 0.02, 0.035, 0.075, 0.15]
  add_node: [0.005, 0.015, 0.03, 0.05]
  experiments:
    feed_forward: { runs: 50 }
    final_bit: { runs: 100 }
    crowding:
      runs: 30
      compatibility_threshold: [1, 1.5, 3, 4.5, 6]
      excess_coefficient: [0.5, 1, 2, 4]
      disjoint_coefficient: [0.5, 1, 2, 4]
      weight_coefficient: [0.25, 0.5, 1, 2]
    niches: { runs: 10 }
    pareto: { runs: 20 }
    lengths: { runs: 50 }
    units: { runs: 100 }
