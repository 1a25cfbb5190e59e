# Navigation by an SR over any graph model's states, beside an SR over its observations.
learned_states:
  _target_: classic.probes.predictive.learned_states.LearnedStates
  layer: null # null: g if there is one, or else the first
  length: 5000 # of the exploration
  states_per_node: 2 # the most clusters of activity
  discount: 0.8
  n_agents: 20
  n_goals: 5 # for each agent, in turn
  goal: null # a node's name; null: drawn at random
