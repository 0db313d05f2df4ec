"""The processor's vector width, and how kernels are compiled for it."""

import platform

from rst_coherence.compute.kernels import CPU_FEATURES, compiler

IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
HAS_AVX2, HAS_AVX512 = "+avx2" in CPU_FEATURES, "+avx512f" in CPU_FEATURES

# A product is made in tiles of ROWS x VECTORS vectors, which just fill the registers.
ROWS = 5
LANES, VECTORS = (16, 5) if HAS_AVX512 else (8, 2) if IS_X86 else (4, 4)
PANEL = LANES * VECTORS

kernel = compiler(f"{__package__}.cells")
