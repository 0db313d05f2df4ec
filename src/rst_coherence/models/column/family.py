"""`{column: NAME}`."""

from collections.abc import Iterator

from rst_coherence.models.family import COLUMNS, Family, Question
from rst_coherence.models.settings import Variant


class ColumnFamily(Family):
    learner = "rst_coherence.models.column.learner:ColumnLearner"
    key = "column"
    needs = COLUMNS
    has_own_scale = True
    export_obstacle = "a column of scores cannot rate new texts"

    def is_deterministic(self, variant: Variant) -> bool:
        return True

    def questions(self, variant: Variant, other: Variant | None) -> Iterator[Question]:
        """It is compared with the best variant, like every other."""
        return iter(())


FAMILY = ColumnFamily()
