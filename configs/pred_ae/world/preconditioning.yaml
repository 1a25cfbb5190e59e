# A protocol: a tone and a light come together, and then the tone is conditioned.
_target_: envs.conditioning.world.Conditioning
protocol:
  cues: [tone, light]
  outcomes: [puff]
  groups: [together, apart]
  phases:
    - {name: habituation, blocks: 20}
    - name: exposure
      blocks: 300
      trials:
        - {cues: [tone, light], groups: [together]}
        - {cues: [tone], groups: [apart]}
        - {cues: [light], groups: [apart]}
    - name: conditioning
      blocks: 100
      trials:
        - {cues: [tone], outcome: puff}
  effects:
    sensory_preconditioning:
      measure: response
      cues: [light]
      higher: {group: together}
      lower: {group: apart}
