# A protocol: two cues share an outcome, and then one of them gets a new one.
_target_: envs.conditioning.world.Conditioning
protocol:
  cues: [A, B, C, D]
  outcomes: [food, water, shock]
  phases:
    - {name: habituation, blocks: 20}
    - name: equivalence
      blocks: 100
      trials:
        - {cues: [A], outcome: food}
        - {cues: [B], outcome: food}
        - {cues: [C], outcome: water}
        - {cues: [D], outcome: water}
    - name: new outcome
      blocks: 20
      trials:
        - {cues: [A], outcome: shock}
        - {cues: [C]}
  effects:
    acquired_equivalence: {measure: response, outcome: shock, higher: {cues: [B]}, lower: {cues: [D]}}
