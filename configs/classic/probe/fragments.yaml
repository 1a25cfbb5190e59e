# Whether an SR's eigenvectors break at the walls of a hairpin maze.
fragments:
  _target_: classic.probes.predictive.structure.Fragments
