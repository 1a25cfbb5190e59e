# Accuracy after some steps in a new world. A model of one world is fitted afresh.
new_world:
  _target_: cogmaps.evaluation.probes.new_world.NewWorld
  steps: [25, 50, 100, 200, 400]
  window: 20
  n_worlds: 20
  n_updates: 250 # of each fresh fit
