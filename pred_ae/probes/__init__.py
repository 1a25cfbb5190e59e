"""Reading the trial logs of subjects who went through a conditioning protocol."""
