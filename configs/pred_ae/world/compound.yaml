# A protocol: a light is added to a tone that already predicts the puff.
_target_: envs.conditioning.world.Conditioning
protocol:
  cues: [tone, light, click]
  outcomes: [puff]
  groups: [pretrained, control]
  phases:
    - {name: habituation, blocks: 20}
    - name: pretraining
      blocks: 100
      trials:
        - {cues: [tone], outcome: puff, groups: [pretrained]}
        - {cues: [click], outcome: puff, groups: [control]}
    - name: compound
      blocks: 50
      trials:
        - {cues: [tone, light], outcome: puff}
  effects:
    blocking: {measure: response, cues: [light], higher: {group: control}, lower: {group: pretrained}}
