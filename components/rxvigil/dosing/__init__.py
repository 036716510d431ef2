"""The dosing grammar: text in, `Dosing` out. It knows nothing of spaCy.

`lexer` turns words into atoms, `phrases` groups atoms, `attach` gives each drug its phrases, and `compose`
builds the record's fields from them. Only the files under `words/` know a language.
"""
