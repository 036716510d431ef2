"""Whether a keyword speaks of the patient: the flags of its entity, and wordings that the flags leave open."""

from spacy.tokens import Span

from rxvigil.pipes.wordings import compile_wording
from rxvigil.record import FLAGS, NOT_THE_PATIENTS

STATUS_FLAGS = {"planned": "hypothetical", "not_taken": "negated", "past": "historical", "allergy": "historical"}

# In both patterns, `@` stands for the keyword.
SET_ASIDE = compile_wording(
    r"""(?:\b(?:not|never)|n't) (?:(?:yet|been|currently|ever) )?
      (?:us(?:e|ed|ing)|appl\w+|start\w*|need\w*|tried|requir\w+|receiv\w+|from|due to|caused by|related to)
      (?: (?!(?:for|because|due|despite|after|since|given|with|and|but)\b)\w+){0,3} @
    |\bno (?:prior|previous) (?:\w+ (?:to|with) )?@|\bnothing\b[^,;]{0,25} to suggest [^,;]{0,30}@
    |\b(?:(?:can|could|may|might) (?:precipitate|signal|trigger|induce|provoke)|(?:occasionally|sometimes|rarely) causes
      |screen(?:ing)? for|to (?:look for|check for|evaluate for|assess for|rule out|exclude)|mimick\w+|doubt
      |(?:handout|pamphlet|booklet|leaflet|education|information) (?:on|about)) (?:\w+ ){0,3}@
    |@ (?:\w+ )?(?:was|is) (?:(?:never|not) (?:required|needed|given|used)|unlikely)|@[ -]na[iï]ve|@, (?:if|should) it\b
    |^(?![^@]*\b(?:follow|attend|refer|manag))[^@]*@ (?:clinic|unit|ward|nurse|conference|study|trial)\b""",
    {},
)
# A drug that is cleared of blame, or whose start is settled, is the patient's treatment whatever its status.
IN_USE = compile_wording(
    r"""\b(?:unlikely|unrelated|not (?:related|due|caused|from|attribut\w+))(?: \w+){0,3} @
    |\bmiss\w* (?:\w+ ){0,3}@|@ dose (?:reduc|delay|modif|adjust|interrup|chang)
    |\b(?:rather than|and not|not from) (?:the|her|his) @
    |^(?![\s\S]*\b(?:if|unless|or|pending|once)\b)
      (?:[^@]*\b(?:will|scheduled to|due to) (?:begin|start|receive) @|[^@]*@[^,;]{0,30} (?:starts|begins)\b)""",
    {},
)


def entity_flags(span: Span) -> set[str]:
    if status := span._.status:
        # A drug that this note holds or stops is no history yet.
        flag = None if span._.action and status == "past" else STATUS_FLAGS.get(status)
        return {flag} if flag else set()
    flags = {flag for flag in FLAGS if span._.get(f"is_{flag}")}
    return flags | {"historical"} if span._.is_resolved else flags


def worded_flags(sentence: str, span: Span | None) -> set[str] | None:
    """The flags that a sentence's wording settles for its keyword, if it does."""
    if span and span._.status and IN_USE.search(sentence):
        return entity_flags(span) - NOT_THE_PATIENTS
    return {"negated"} if SET_ASIDE.search(sentence) else None
