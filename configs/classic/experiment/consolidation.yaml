# @package _global_
# Replay protects old memories, and a lesion takes the recent ones.
defaults:
  - override /model: two_systems
  - override /world: episodes

experiment:
  name: consolidation
  finding: A cortex that learns each day in turn loses the earlier days, and with replay it keeps them. A hippocampal lesion then takes recent memories and spares remote ones.
  source: McClelland, McNaughton and O'Reilly (1995), Why there are complementary learning systems in the hippocampus and neocortex

expect:
  lesioned/remote: {min: 0.7}
  no_replay/remote: {max: 0.3}
  no_replay/recent: {min: 0.9}
  lesioned/recent: {max: 0.5}
  intact/recent: {min: 0.95}
  intact/remote: {min: 0.7}
  unstored/lesioned/remote: {max: 0.05}
