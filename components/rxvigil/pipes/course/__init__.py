"""`rxvigil_course`: the certainty, onset, action and outcome of events, and stops for lack of effect."""
