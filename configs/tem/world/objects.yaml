# A square room with objects, which the agent approaches.
defaults:
  - override /probe@_global_.probe: [accuracy, objects]

_target_: envs.graphs.policies.Objects
sides: [8]
n_objects: 3
approach: 0.6 # the share of moves that go toward an object; tests have none
visits: 6 # to one object, on average, before the next
n_symbols: 44
