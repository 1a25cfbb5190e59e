# Phase precession, and the drift of maps after a cue.
theta:
  _target_: classic.probes.circuits.theta.Theta
  n_walks: 100
