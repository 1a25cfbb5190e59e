# Your own table of observations, for model=cscg: add world.path=FILE.
_target_: envs.io.sequences.Sequences
path: ???
observation: observation # names of its columns; the next two may be absent
action: action
sequence: sequence
action_is: after # a row's action was taken after its observation; or before
held_out: 0.2 # the last rows, which are scored and never learned from
exact_labels: false # true: Left and LEFT are two labels, and NA is one
missing: null # the labels that mean no value, as in [NA]; null: the usual ones, unless exact_labels
encoding: utf-8
