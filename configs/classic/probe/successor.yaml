# An SR's agreement with its closed form, and how periodic its columns and eigenvectors are.
successor:
  _target_: classic.probes.predictive.successor.Successor
