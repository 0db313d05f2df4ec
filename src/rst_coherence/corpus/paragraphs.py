"""Bringing a text to the one convention used downstream: blank lines separate paragraphs."""

from rst_coherence.corpus.settings import Paragraphs


def normalise(text: str, paragraphs: Paragraphs) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n").strip()
    if paragraphs == "lines":
        return "\n\n".join(line for line in text.split("\n") if line.strip())
    return text
