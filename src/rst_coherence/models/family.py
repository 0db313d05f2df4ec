"""What a family of models declares about itself, and finding the families.

A family is a file `models/<name>/family.py` that sets `FAMILY` to an instance of a subclass of
`Family`. It is imported whenever settings are read, so slow imports belong in its learner.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path

from rst_coherence.compute.devices import resolve_device
from rst_coherence.models.settings import Variant
from rst_coherence.storage.section import Section


@dataclass(frozen=True)
class Input:
    """A file of an earlier stage, and the function ("module:name") that reads it for a learner."""

    path: str
    reader: str


WORD_VECTORS = Input(
    "data/vectors/paper.parquet", "rst_coherence.features.vectors.table:read_vectors"
)
ENCODINGS = Input(
    "data/vectors/extended.parquet",
    "rst_coherence.features.encodings.table:StoredEncodings",
)
COLUMNS = Input("data/columns.parquet", "rst_coherence.corpus.columns:read_columns")


@dataclass(frozen=True)
class Question:
    """Asked of two variants. Holm's correction is made within a `table`."""

    table: str
    text: str
    metric: str | None = None  # None: the study's leading metric
    is_about_trees: bool = False


class Family:
    """The defaults suit a model that reads documents alone, and is compared with every variant."""

    learner: str  # "module:Class", a subclass of Learner
    key: str | None = None  # a variant that has this key needs no `family`
    flags: tuple[str, ...] = ()
    train_settings: tuple[str, ...] = ()  # those it heeds, besides seeds and domains
    reads_model_settings = False
    options: type[Section] | None = Section  # None takes any
    needs: Input | None = None
    is_baseline = False
    is_the_papers = False
    reads_text = True  # whatever its flags say
    has_own_scale = False  # its scores need not be on the ratings' scale
    export_obstacle: str | None = None

    def learner_of(self, variant: Variant) -> str:
        return self.learner

    def title(self, variant: Variant) -> str:
        """Its name in tables."""
        return variant.name

    def validate(self, variant: Variant) -> None:
        """Raises ValueError for a variant that makes no sense."""

    def check(self, variant: Variant, root: Path) -> None:
        """Raises an error that says what is missing and how to get it. It must be quick."""
        self.device(variant)

    def device(self, variant: Variant) -> str:
        """Where it will train."""
        return resolve_device(variant.train.device)

    def is_deterministic(self, variant: Variant) -> bool:
        """If so, one seed says all that there is to say."""
        return False

    def user_class(self, variant: Variant) -> str | None:
        """A user's "module:Class", which the learner is then given as its inputs."""
        return None

    def measure(self, variant: Variant) -> str | None:
        """A job ("module:Class") from texts to numbers, for slow work that no seed changes.

        It is made from the variant, run in parallel and cached. Its numbers are the inputs.
        """
        return None

    def outside_files(self, variant: Variant) -> list[Path]:
        """Files of the user's that the variant reads, such as an encoder's."""
        return []

    def questions(self, variant: Variant, other: Variant | None) -> Iterator[Question]:
        """What comparing the variant with `other` (None for Majority) would answer."""
        yield Question(f"{self.title(variant)} against the rest", "Is it the better model?")


@cache
def families() -> Mapping[str, Family]:
    names = sorted(path.parent.name for path in Path(__file__).parent.glob("*/family.py"))
    return {name: import_module(family_module(name)).FAMILY for name in names}


def family_module(name: str) -> str:
    return f"{__package__}.{name}.family"


def family_of(variant: Variant) -> Family:
    return families()[variant.family]


def run_modules(variant: Variant) -> list[str]:
    """Where the code that decides a run's result starts."""
    family = family_of(variant)
    reader = family.needs.reader if family.needs else None
    modules = family.learner_of(variant), reader, family.measure(variant)
    return [*filter(None, (*modules, family.user_class(variant)))]
