# Latency and directness on each trial of training, with paths.
latencies:
  _target_: classic.probes.navigation.training.Latencies
