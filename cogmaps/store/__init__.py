"""Run folders and result folders on the disk."""
