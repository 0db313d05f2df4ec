"""From a step's counted launches to its time on a GPU. The rates are assumed, not measured."""

from collections.abc import Sequence
from dataclasses import dataclass

from rst_coherence.models.paper.stacked.costs import Launch


@dataclass(frozen=True)
class Rates:
    bytes_per_second: float
    flops_per_second: float
    shortest_kernel_seconds: float
    host_seconds_per_launch: float


# An H100 SXM is rated at 3.35 TB/s, and at 67 TFLOP/s in float32 without tensor cores.
H100 = {
    "favourable": Rates(0.8 * 3.35e12, 0.6 * 67e12, 3e-6, 10e-6),
    "cautious": Rates(0.5 * 3.35e12, 0.3 * 67e12, 5e-6, 20e-6),
}


def projected_seconds(launches: Sequence[Launch], rates: Rates) -> float:
    """The host queues work while the device does it, so the slower of the two sets the pace."""
    device = sum(
        max(
            launch.bytes / rates.bytes_per_second,
            launch.flops / rates.flops_per_second,
            rates.shortest_kernel_seconds,
        )
        for launch in launches
    )
    return max(device, len(launches) * rates.host_seconds_per_launch)
