# A protocol: a tone is followed by an air puff.
_target_: envs.conditioning.world.Conditioning
protocol:
  cues: [tone]
  outcomes: [puff]
  phases:
    - {name: habituation, blocks: 20}
    - name: conditioning
      blocks: 150
      trials:
        - {cues: [tone], outcome: puff}
