"""Texts that no scorer here can judge."""

import re

_WORD = re.compile(r"[^\W\d_]+(?:['\u2019][^\W\d_]+)*")
_MIN_WORDS = 10
# English words that are frequent in any genre, and are not also frequent in its neighbours.
_ENGLISH = re.compile(
    "the|and|of|to|that|it|for|with|you|this|are|be|have|has|had|not|but|they|from|at|by|or|as|his|"
    "her|she|we|our|their|were|been|will|would|can|which|who|what|when|there|if|my|your|its"
)
_FOREIGN = re.compile(
    "der|die|das|und|ist|nicht|ein|eine|le|la|les|des|et|est|une|du|el|los|las|que|y|es|una|por|"
    "con|di|che|il|per|non|het|een|van|niet|de|o|os|um|uma|na|och|att|är|på|det|się|nie|jest|ve|bir"
)


def cautions(text: str, sentences: int) -> tuple[str, ...]:
    words = [word.lower() for word in _WORD.findall(text)]
    letters = "".join(words)
    english = len([word for word in words if _ENGLISH.fullmatch(word)])
    foreign = len([word for word in words if _FOREIGN.fullmatch(word)])
    is_latin = sum(letter < "\u0250" for letter in letters) >= 0.7 * len(letters)
    found = []
    if len(words) < _MIN_WORDS and is_latin:
        found.append("The text has hardly any words, so its score means little.")
    if sentences < 2:
        found.append("The text is a single sentence, and coherence lies between sentences.")
    lacks_english = len(words) >= 2 * _MIN_WORDS and english < 0.04 * len(words)
    if not is_latin or lacks_english or foreign > max(english, 1):
        found.append("The text does not look like English, so its score means little.")
    return tuple(found)
