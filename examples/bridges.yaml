# Do dialects merge? Two communities in which everyone knows everyone, joined by 0, 1 and 8 edges.
extends: quick
signalling:
  seeds: 5
  topologies:
    - { name: 0 bridges, family: stochastic-block, blocks: [4, 4], bridges: 0 }
    - { name: 1 bridge, family: stochastic-block, blocks: [4, 4], bridges: 1 }
    - { name: 8 bridges, family: stochastic-block, blocks: [4, 4], bridges: 8 }
  centralities: [uniform]
  controls: [random-pairing]
  # Many short meetings, so that a convention can spread before a pair has made its own.
  pairings: { per_agent: 25 }
  games_per_pairing: 800
parity: null
