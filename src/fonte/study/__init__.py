"""Review boards for a learner: made from a canvas, graded against the evidence, remembered."""
