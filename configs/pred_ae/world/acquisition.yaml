# A protocol: a tone is followed by an air puff, or the two come apart.
_target_: envs.conditioning.world.Conditioning
protocol:
  cues: [tone]
  outcomes: [puff]
  groups: [paired, unpaired]
  phases:
    - {name: habituation, blocks: 20}
    - name: conditioning
      blocks: 150
      trials:
        - {cues: [tone], outcome: puff, groups: [paired]}
        - {cues: [tone], groups: [unpaired]}
        - {outcome: puff, groups: [unpaired]}
  effects:
    conditioning: {measure: response, cues: [tone], higher: {group: paired}, lower: {group: unpaired}}
