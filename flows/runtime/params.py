"""The stage's settings, read once: reading takes a tenth of a second."""

from functools import cache

from rst_coherence.settings.load import load_settings

stage_settings = cache(load_settings)
