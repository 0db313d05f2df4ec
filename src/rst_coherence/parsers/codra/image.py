"""Reaching the container engine, and building our image over CODRA's."""

from typing import Any

from docker.client import DockerClient
from docker.errors import DockerException, ImageNotFound

from rst_coherence.errors import UnavailableError
from rst_coherence.storage.cache import fingerprint
from rst_coherence.storage.template import TEMPLATE_ROOT

# requests' errors are OSErrors.
ENGINE_ERRORS = (DockerException, OSError)
_CONTEXT = TEMPLATE_ROOT / "docker" / "codra"


def connect(timeout: float) -> Any:
    try:
        client = DockerClient.from_env(timeout=10)
        client.ping()
    except ENGINE_ERRORS as error:
        raise UnavailableError(
            f"No container engine answers ({str(error)[:200]}). CODRA needs Docker or Podman "
            "running, with DOCKER_HOST set for Podman or a remote engine. To parse without one, "
            "set parser.backend to builtin."
        ) from None
    client.api.timeout = timeout
    return client


def require_base(client: Any, base_image: str) -> Any:
    """The pull is several gigabytes under a research licence, so it is the user's to start."""
    try:
        return client.images.get(base_image)
    except ImageNotFound:
        raise UnavailableError(
            f"CODRA's image is not on this engine. Get it with `docker pull {base_image}`."
        ) from None


def ensure_image(client: Any, base_image: str) -> str:
    """The id of our image. Its tag covers the base and the driver, so it is never stale."""
    files = {path.name: path.read_text("utf-8") for path in _CONTEXT.iterdir() if path.is_file()}
    tag = f"rst-coherence-codra:{fingerprint(require_base(client, base_image).id, files)[:16]}"
    try:
        return str(client.images.get(tag).id)
    except ImageNotFound:
        arguments = {"BASE_IMAGE": base_image}
        client.images.build(path=str(_CONTEXT), tag=tag, buildargs=arguments, forcerm=True, rm=True)
        return str(client.images.get(tag).id)
