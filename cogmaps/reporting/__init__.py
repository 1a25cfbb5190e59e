"""Reports, comparisons, claims and the results page."""
