"""Recurrent networks that path integrate."""
