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
