# Does centrality matter when it is allowed to? At the paper's temperature of 1 the softmax is nearly flat,
# and its formula gives this graph 28 edges. Here it has exactly 32, and a softmax that favours hubs.
extends: quick
signalling:
  seeds: 5
  topologies: [barabasi-albert]
  centralities: [degree, betweenness]
  controls: [random-pairing]
  edge_count: exact
  sweep:
    temperature: [0.05, 1]
parity: null
