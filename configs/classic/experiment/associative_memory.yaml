# @package _global_
# Three networks complete patterns, and energy tells old from new.
defaults:
  - override /model: associative
  - override /world: patterns

experiment:
  name: associative_memory
  finding: Willshaw, Hopfield and modern Hopfield networks complete a pattern from a half. The Hopfield network holds about 0.14 patterns a unit, but far past that its energy still tells old patterns from new.
  source: Willshaw, Buneman and Longuet-Higgins (1969); Hopfield (1982); Amit, Gutfreund and Sompolinsky (1985); Bogacz, Brown and Giraud-Carrier (2001); Ramsauer et al. (2021)

expect:
  hopfield/completion: {min: 0.95}
  willshaw/completion: {min: 0.95}
  modern/completion: {min: 0.95}
  hopfield/capacity: {min: 0.12, max: 0.16}
  hopfield/full_completion: {max: 0.3}
  hopfield/full_familiarity: {min: 0.95}
  modern/full_completion: {min: 0.95}
  unstored/hopfield/completion: {max: 0.05}
  unstored/willshaw/completion: {max: 0.05}
  unstored/modern/completion: {max: 0.05}
  willshaw/capacity: {}
