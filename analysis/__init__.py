"""Rate maps, scores and figures, as functions of plain arrays."""
