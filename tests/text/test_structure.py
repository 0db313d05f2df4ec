from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.tokenize import NLTKWordTokenizer

from rst_coherence.text.words import words

PIECES = "a I s is cannot Wanna not n't 's 't ' \" . , ... ( ) 1 ? -- : d'ye".split()


@settings(max_examples=600)
@given(st.lists(st.sampled_from([*PIECES, *" " * 8, "\n"]), max_size=10).map("".join))
def test_words_are_the_treebank_tokenisers(text):
    assert words(text) == NLTKWordTokenizer().tokenize(text)
