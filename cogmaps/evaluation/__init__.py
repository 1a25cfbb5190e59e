"""run folder -> model -> protocol -> Recording -> probes -> metrics, tables, figures -> report."""
