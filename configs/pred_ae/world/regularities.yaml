# A protocol: two cues always come together, two never do, and two differ in outcome.
_target_: envs.conditioning.world.Conditioning
protocol:
  cues: [A, B, C, D, E, F]
  outcomes: [food]
  phases:
    - {name: habituation, blocks: 20}
    - name: exposure
      blocks: 100
      trials:
        - {cues: [A, B]}
        - {cues: [C]}
        - {cues: [D]}
        - {cues: [E], outcome: food}
        - {cues: [F]}
  effects:
    compression: {measure: distance, cues: [A], other_cues: [B], higher: {at: start}, lower: {at: end}}
    compression_when_apart: {measure: distance, cues: [C], other_cues: [D], higher: {at: start}, lower: {at: end}}
    differentiation: {measure: distance, cues: [E], other_cues: [F], higher: {at: end}, lower: {at: start}}
    differentiation_by_outcome:
      measure: distance
      higher: {cues: [E], other_cues: [F]}
      lower: {cues: [C], other_cues: [D]}
    separation:
      measure: overlap
      cues: [C]
      other_cues: [D]
      higher: {layer: entorhinal}
      lower: {layer: dentate}
