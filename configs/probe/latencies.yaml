# Latency and directness on each trial of training, with paths.
latencies:
  _target_: cogmaps.evaluation.navigation.diaries.Latencies
