"""`rxvigil_llm`: a local language model answers yes or no for each sentence and category."""
