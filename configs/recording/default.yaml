# An animal's positions and spikes, or its activity or rate maps. See docs/reference/formats.md.
positions: null
spikes: null # a file, a Phy folder, or a pattern such as 'day1/*_T*.mat'; null: the positions' own file
positions_b: null # a second recording of the same units gives remapping
spikes_b: null
activity: null # in place of spikes: calcium traces, counts or a network's rates
activity_b: null
maps: null # in place of all these: rate maps, as (unit, y, x)
maps_b: null
signal: null # what the activity is: spikes, calcium or rates; null: as it looks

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
tetrode: tetrode # within which units are numbered; null: a unit's name alone tells it
spike_time: time
activity_time: time
activity_variable: null # needed if several arrays or series could be the activity
maps_variable: null
maps_variable_b: null # null: the same

# DeepLabCut and SLEAP.
body_part: null
body_part_behind: null # a second part gives head direction
min_likelihood: 0.6 # DeepLabCut's own cut-off

# For files that hold no times.
frame_rate: null # of the positions, in Hz
activity_frame_rate: null # null: a row for each position
sample_rate: null # in Hz, if spike times are sample numbers
time_file: null # another file, with the time of each position
time_file_b: null
activity_time_file: null
activity_time_file_b: null

time_unit: null # s, ms or us; null: as the header says, or else seconds if that is plausible
spike_time_unit: null
activity_time_unit: null
head_direction_unit: null # deg or rad; null: as the file says, or its values show
encoding: utf-8

bounds: null # [[x,y],[x,y]]: opposite corners of the arena, so that coverage counts all of it
layout: null # open or corridors; null: as the path looks
bin_size: null # in the positions' unit; null: 40 bins along the longer side, or 64 in a large arena
smoothing: null # s.d. in bins; null: 2, or less for a unit whose fields are finer
min_speed: null # in the positions' unit per second; null: a tenth of the running pace, or 0 for rates
