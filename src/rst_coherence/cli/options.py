"""The options and arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from rst_coherence.compute import devices
from rst_coherence.text import reading

MODELS = "general, general-1, an exported model's folder, or llm:NAME."
ParserSize = Literal["fast", "accurate"]

Texts = Annotated[
    list[Path] | None,
    Argument(metavar="FILE...", help="Files, folders of them, or - for standard input."),
]
Encoding = Annotated[str, Option(help="The files' encoding, such as cp1252 or utf-16.")]
TextColumn = Annotated[str | None, Option(help="A table's column of texts.")]
IdColumn = Annotated[str | None, Option(help="A table's column of ids.")]
Paragraphs = Annotated[reading.Paragraphs | None, Option(help="What separates paragraphs.")]
Markup = Annotated[
    reading.Markup | None,
    Option(help="auto reads only the prose of Markdown, tags and pages; none reads it all."),
]
Device = Annotated[
    devices.Device | None,
    Option(help="Where networks run.", show_default="the workspace's, or cpu"),
]
Size = Annotated[ParserSize, Option(help="Which built-in parser.")]
TrustCode = Annotated[
    bool, Option("--trust-code", help="Let a model run the class that it carries.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="A setting, as in train.seeds=10. Repeatable."),
]
