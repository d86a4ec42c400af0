# Does a real social network help? Zachary's karate club (1977), against random pairing among as many
# agents, and against rewirings that keep every member's number of friends.
extends: quick
signalling:
  seeds: 5
  topologies: [karate-club]
  centralities: [degree]
  controls: [random-pairing, rewired]
  pairings: { per_agent: 2 }
parity: null
