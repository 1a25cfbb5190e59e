# @package _global_
# The dentate keeps like patterns apart, and mismatch switches storing on.
defaults:
  - override /model: marr
  - override /world: similar_patterns

experiment:
  name: hippocampal_circuit
  finding: The dentate gyrus lowers the overlap of similar patterns in CA3, and so more are recalled. CA1's mismatch turns acetylcholine on for new patterns and off for old ones and their halves.
  source: Marr (1971), Simple memory; McNaughton and Morris (1987); Hasselmo, Schnell and Barkai (1995)

expect:
  intact/recalled: {min: 0.85}
  no_dentate/recalled: {max: 0.6}
  intact/ca3_overlap: {max: 0.1}
  no_dentate/ca3_overlap: {min: 0.15}
  intact/old_mismatch: {max: 0.05}
  intact/new_mismatch: {min: 0.5}
  intact/old_acetylcholine: {max: 0.1}
  intact/partial_acetylcholine: {max: 0.1}
  intact/lure_acetylcholine: {min: 0.9}
  intact/new_acetylcholine: {min: 0.9}
  high_acetylcholine/recalled: {max: 0.05}
  low_acetylcholine/recalled: {max: 0.05}
  intact/entorhinal_overlap: {}
