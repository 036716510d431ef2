"""`rxvigil_categories`: keywords in context, joined with the reader's sentence scores."""
