# The default: the whole design on a coffee break. README.md beside this file describes every setting.
signalling:
  seeds: 3
  topologies: [erdos-renyi, watts-strogatz, barabasi-albert]
  centralities: [pagerank, degree, betweenness]
  controls: [random-pairing, untrained]
  agents: 16
  edges: 32
  pairings: 32
  games_per_pairing: 6400
  encoder: compact
  initialisation: tuned
  distractors: shared
  learning_rate: 0.001
  evaluation:
    pairs: 10
    games: 6400
parity:
  runs: 10
  add_connection: [0.01, 0.035, 0.15]
  add_node: [0.005, 0.015, 0.05]
