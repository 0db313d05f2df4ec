"""Fetching GloVe from the Hugging Face hub, so that an interrupted download resumes.

`hf_hub_download` writes to a new temporary file each time, and deletes it on any failure.

Neither the file's revision nor its checksum is pinned. It is verified against the SHA-256 that the
hub states, which finds damage on the way but not a file that was replaced on the hub.
"""

import os
import re
from pathlib import Path

from filelock import FileLock

from rst_coherence.compute.proxies import tidy_proxy_settings
from rst_coherence.errors import UnavailableError
from rst_coherence.storage.files import file_sha256

GLOVE_REPOSITORY, GLOVE_ARCHIVE = "stanfordnlp/glove", "glove.42B.300d.zip"


def download_glove() -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import constants, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(GLOVE_REPOSITORY, GLOVE_ARCHIVE), str):
        return Path(cached)
    # Beside the hub's cache, so that HF_HOME and HF_HUB_CACHE move it too.
    archive = Path(constants.HF_HUB_CACHE).with_name("rst-coherence") / GLOVE_ARCHIVE
    if archive.exists():
        return archive
    archive.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(archive.with_suffix(".lock")):
        try:
            if not archive.exists():  # another process may have fetched it meanwhile
                _fetch(archive)
        except Exception as error:  # the hub client's errors share no narrower base
            cause = str(error).strip().partition("\n")[0]
            raise UnavailableError(
                f"Could not download {GLOVE_ARCHIVE} from huggingface.co ({cause}). Run again to "
                "resume, or fetch it from https://nlp.stanford.edu/projects/glove/ and set "
                "vectors.path."
            ) from None
    return archive


def _fetch(archive: Path) -> None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.file_download import http_get
    from huggingface_hub.utils import build_hf_headers

    tidy_proxy_settings()
    stated = get_hf_file_metadata(hf_hub_url(GLOVE_REPOSITORY, GLOVE_ARCHIVE))
    if not re.fullmatch("[0-9a-f]{64}", stated.etag or ""):
        raise UnavailableError("the hub states no SHA-256 for it")
    # Named for its content, so that parts of two versions are never joined.
    partial = archive.with_name(f"{stated.etag}.partial")
    for other in set(archive.parent.glob("*.partial")) - {partial}:
        other.unlink()
    with partial.open("ab") as stream:
        if not stated.size or stream.tell() < stated.size:
            http_get(
                hf_hub_url(GLOVE_REPOSITORY, GLOVE_ARCHIVE, revision=stated.commit_hash),
                stream,
                resume_size=stream.tell(),
                headers=build_hf_headers(),
                expected_size=stated.size,
                displayed_filename=GLOVE_ARCHIVE,
            )
    if file_sha256(partial) != stated.etag:
        partial.unlink()
        raise UnavailableError("what arrived does not have the stated SHA-256, and was deleted")
    partial.replace(archive)
