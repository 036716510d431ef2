"""Reading notes and running the pipeline over many of them."""
