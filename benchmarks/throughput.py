"""What the harness takes for each sample, with a model that answers at once."""

from benchmarks.scripted import scripted_eval
from mcpmark_inspect.core.services import BUILT_IN


def main() -> None:
    for service in BUILT_IN:
        samples = 16 if service == "playwright" else 48
        run = scripted_eval(service, samples)
        print(
            f"{service}: {run.seconds / samples:.2f} s a sample, "
            f"with {run.machine_cpu / samples:.2f} s of CPU, "
            f"{run.own_cpu / samples:.2f} s of it in the eval's process"
        )


if __name__ == "__main__":
    main()
