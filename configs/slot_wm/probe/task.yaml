# Accuracy on new problems of a memory task.
task:
  _target_: slot_wm.probes.trials.Answers
  n_trials: 1000
