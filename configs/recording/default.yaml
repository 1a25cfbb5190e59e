# An animal's positions and spikes, from CSV, .mat, .npz or .nwb.
positions: null
spikes: null # a file, or a pattern such as 'day1/*_T*.mat'; null: the positions' own file
positions_b: null # a second recording of the same units gives remapping
spikes_b: null

# Names of the columns or variables.
time: time
x: x
"y": "y" # null on a linear track
xy: null # one (time, 2) variable in place of x and y; in NWB, the name of the position series
x2: x2 # a second LED, behind the first, gives head direction
y2: y2
head_direction: head_direction # or give it directly, in degrees or radians
object_x: object_x # where an object stood at each sample
object_y: object_y
unit: unit
spike_time: time

time_unit: null # s, ms or us; null: as the header says, or else seconds if that is plausible
spike_time_unit: null
encoding: utf-8

bounds: null # [[x,y],[x,y]]: opposite corners of the arena, so that coverage counts all of it
bin_size: null # in the positions' unit; null: 40 bins along the longer side, or 64 in a large arena
smoothing: 2.0 # s.d. in bins
min_speed: 0.0 # in the positions' unit per second
