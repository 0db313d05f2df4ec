"""Compiling with numba, once for all of a user's workspaces."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import UserProvidedCacheLocator
from numba.core.codegen import get_host_cpu_features
from platformdirs import user_cache_path

from rst_coherence.storage.cache import fingerprint
from rst_coherence.storage.code import code_fingerprint

_CHOSEN = numba.config.CPU_FEATURES
CPU_FEATURES = (get_host_cpu_features() if _CHOSEN is None else _CHOSEN).split(",")


class SharedLocator(UserProvidedCacheLocator):
    """numba's own would keep a folder for each copy of the source."""

    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        return ""


def compiler(*modules: str, **options: bool) -> Callable[[Callable[..., Any]], Any]:
    """A decorator for the kernels in these modules."""
    # numba would not notice an edit to a callee in another file.
    name = fingerprint(code_fingerprint(*modules), options, CPU_FEATURES)[:16]
    folder = user_cache_path("rst-coherence") / "kernels" / name
    ours = {"CACHE_DIR": str(folder), "CACHE_LOCATOR_CLASSES": f"{__name__}.SharedLocator"}

    def decorate(function: Callable[..., Any]) -> Any:
        compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
        theirs = {key: getattr(numba.config, key) for key in ours}
        vars(numba.config).update(ours)
        try:
            with suppress(RuntimeError):  # with nowhere to write, each process compiles for itself
                compiled.enable_caching()
        finally:
            vars(numba.config).update(theirs)
        return compiled

    return decorate
