# One process, on CUDA when there is a GPU.
max_steps: 1000
accelerator: auto # auto, cpu or cuda
threads: 1 # these models are many tiny operations, and more threads gain little
checkpoint_every: 250
log_every: 10
progress_bar: true
