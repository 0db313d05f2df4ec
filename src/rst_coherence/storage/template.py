"""Where the workspace's own files (dvc.yaml, flows, docker, ...) are kept."""

from rst_coherence.storage.cache import LIBRARY_ROOT

# A wheel carries them as data. In a checkout or a workspace they stand beside src/.
TEMPLATE_ROOT = (
    LIBRARY_ROOT / "template" if (LIBRARY_ROOT / "template").is_dir() else LIBRARY_ROOT.parents[1]
)
