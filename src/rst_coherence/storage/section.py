"""The base of every group of settings."""

from pydantic import BaseModel, ConfigDict

# DVC cannot depend on a null path, so unused path settings name this file instead.
NO_PATH = "inputs/none"


class Section(BaseModel):
    """One block of params.yaml. Unknown keys are errors."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
