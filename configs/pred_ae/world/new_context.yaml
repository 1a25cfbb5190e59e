# A protocol: a tone is conditioned in one box, and tested in another.
_target_: envs.conditioning.world.Conditioning
protocol:
  cues: [tone]
  outcomes: [puff]
  contexts: [first box, second box]
  phases:
    - {name: habituation, blocks: 20}
    - {name: habituation elsewhere, blocks: 20, context: second box}
    - name: conditioning
      blocks: 60
      trials:
        - {cues: [tone], outcome: puff}
  effects:
    context_shift:
      measure: response
      cues: [tone]
      higher: {context: first box}
      lower: {context: second box}
    context_alone: {measure: response, higher: {context: first box}, lower: {context: second box}}
