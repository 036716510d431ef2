"""The dosing grammar: text in, `Dosing` out. It knows nothing of spaCy.

`lexer` turns words into atoms, `phrases` groups atoms, `attach` gives each drug its phrases, and `compose`
builds the record's fields from them. `order_phrases` and `compose_order` add the habits of Thai orders, and `parts`
names the concepts of a reading. Each language's words are a file under `words/`.
"""
