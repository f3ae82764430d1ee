"""The control bytes with which one step of the cleaner informs a later one.

The first step removes every control character from the page, so none of these can be forged.
"""

# Around a template whose words are kept.
CALL_START, CALL_END = 1, 2
# Something was dropped here, so the punctuation around it may need mending.
GAP = 3
# Markup around kept words stood here. What follows is not at the start of a line.
SEAM = 4
# Ends a heading, once for each level.
HEADING = 5

# A character that must not be read as markup travels as FIRST_SHIELD plus its place here.
SHIELDED = b"{}[]|<>'=*#:;!_-"
FIRST_SHIELD = 16
_SHIELDS = bytes(range(FIRST_SHIELD, FIRST_SHIELD + len(SHIELDED)))
SHIELD = bytes.maketrans(SHIELDED, _SHIELDS)
UNSHIELD = bytes.maketrans(_SHIELDS, SHIELDED)
