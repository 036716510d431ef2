"""`rxvigil_reader`, the trained component: what it reads, what it is asked, and how it learns."""
