"""`recurrence.run` for CPUs. Each walk goes through a span alone, so its memory stays in cache."""
