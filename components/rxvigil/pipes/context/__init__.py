"""`rxvigil_context`: ConText cues, and the layout of lists and forms."""
