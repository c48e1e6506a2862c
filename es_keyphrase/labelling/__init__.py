"""Labels from phrases: a linear model, a neighbour vote and their calibration."""
