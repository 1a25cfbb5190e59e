# Whether an SR's eigenvectors break at the walls of a hairpin maze.
fragments:
  _target_: cogmaps.evaluation.maps.structure.Fragments
