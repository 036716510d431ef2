"""`rxvigil_classifier`: a sentence classifier that the toxicity study trained."""
