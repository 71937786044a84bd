"""The runs of `throughput` and `concurrency` with only the tools' schemas: no server, state or verifier."""

from benchmarks.scripted import TURNS, scripted_eval

_SAMPLES = 100


def main() -> None:
    for service in ("filesystem", "notion", "github"):
        quick = scripted_eval(service, _SAMPLES, is_empty=True)
        slow = scripted_eval(service, 4 * 32, seconds_a_turn=2, at_once=32, is_empty=True)
        print(
            f"{service}'s schemas: {quick.seconds / _SAMPLES:.2f} s a sample, "
            f"and {slow.seconds / (4 * TURNS * 2):.2f} times the time of a model that takes 2 s a turn"
        )


if __name__ == "__main__":
    main()
