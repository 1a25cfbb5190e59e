"""An animal's recording, from files as labs save them to what the probes take."""
