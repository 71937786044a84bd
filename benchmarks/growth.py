"""Time and memory at 100 samples and at 1,000. Usage: python -m benchmarks.growth [SERVICE]"""

import sys

from benchmarks.scripted import scripted_eval


def main(service: str = "filesystem") -> None:
    for samples in (100, 1000):
        run = scripted_eval(service, samples, at_once=8)
        print(
            f"{service}, {samples} samples: {run.seconds / samples:.2f} s each, and at the peak "
            f"{run.own_peak / 1e6:.0f} MB in the eval and {run.children_peak / 1e6:.0f} MB in others"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
