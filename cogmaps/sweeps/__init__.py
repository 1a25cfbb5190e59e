"""Many runs from one command, on Hydra's sweepers and launchers."""
