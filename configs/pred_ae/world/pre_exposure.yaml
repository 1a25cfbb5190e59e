# A protocol: a tone is heard alone before it is conditioned.
_target_: envs.conditioning.world.Conditioning
protocol:
  cues: [tone]
  outcomes: [puff]
  groups: [exposed, control]
  phases:
    - {name: habituation, blocks: 20}
    - name: exposure
      blocks: 100
      trials:
        - {cues: [tone], groups: [exposed]}
    - name: conditioning
      blocks: 150
      trials:
        - {cues: [tone], outcome: puff}
  effects:
    latent_inhibition:
      measure: trials_to_criterion
      higher: {group: exposed}
      lower: {group: control}
