"""The processor's vector width, and how kernels are compiled for it."""

import platform
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.codegen import get_host_cpu_features

from rst_coherence.core.cache import code_fingerprint

IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
_FEATURES = numba.config.CPU_FEATURES
HAS_AVX512 = "+avx512f" in (get_host_cpu_features() if _FEATURES is None else _FEATURES).split(",")

# A product is made in tiles of ROWS x VECTORS vectors, which just fill the registers.
ROWS = 5
LANES, VECTORS = (16, 5) if HAS_AVX512 else (8, 2) if IS_X86 else (4, 4)
PANEL = LANES * VECTORS

# numba would not notice an edit to a callee in another file, so the folder is named by them all.
_CACHE = Path(__file__).with_name("__pycache__") / code_fingerprint("models/paper/engine")[:16]


def kernel(function: Callable[..., Any]) -> Any:
    shared_setting, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)
    try:
        return numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    finally:
        numba.config.CACHE_DIR = shared_setting
