# A protocol: shapes are told apart, and then shown in a colour never seen.
_target_: envs.conditioning.world.Conditioning
protocol:
  cues: [mushroom, frame, diamond, circle, black, red, green]
  outcomes: [reward]
  phases:
    - {name: habituation, blocks: 20}
    - name: discrimination
      blocks: 250
      trials:
        - {cues: [mushroom, black], outcome: reward}
        - {cues: [frame, black]}
        - {cues: [diamond, red], outcome: reward}
        - {cues: [circle, red]}
  effects:
    discrimination: {measure: response, higher: {cues: [mushroom, black]}, lower: {cues: [frame, black]}}
    transfer: {measure: response, higher: {cues: [mushroom, green]}, lower: {cues: [frame, green]}}
