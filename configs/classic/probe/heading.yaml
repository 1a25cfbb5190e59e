# A ring attractor's bump: from noise, while turning, and after a cue.
heading:
  _target_: classic.probes.circuits.heading.Heading
  n_walks: 200
