"""Each stand-in service's run beside Inspect alone, with a model that takes two seconds a turn.

Usage: python -m benchmarks.concurrency [SERVICE ...]
"""

import sys

from benchmarks.scripted import TURNS, Figures, scripted_eval

_STAND_INS = ("notion", "github", "slack", "linear", "drive")
_SECONDS_A_TURN = 2
_WAVES = 4
_AT_ONCE = 32


def described(run: Figures) -> str:
    return (
        f"{run.seconds:.0f} s, with {run.own_cpu:.0f} s of CPU in the eval's process and "
        f"{run.machine_cpu:.0f} s in all. Answers waited {run.rare_stall:.2f} s at the 99th percentile, and "
        f"{run.longest_stall:.2f} s at most. The longest collection took {run.longest_collection:.2f} s"
    )


def main() -> None:
    print(f"The model's own time is {_WAVES * TURNS * _SECONDS_A_TURN} s.")
    for service in sys.argv[1:] or _STAND_INS:
        ours, alone = (
            scripted_eval(
                service,
                _WAVES * _AT_ONCE,
                seconds_a_turn=_SECONDS_A_TURN,
                at_once=_AT_ONCE,
                is_empty=is_empty,
            )
            for is_empty in (False, True)
        )
        print(f"{service}: {ours.seconds / alone.seconds:.2f} times Inspect alone")
        print(f"  The service: {described(ours)}\n  Inspect alone: {described(alone)}", flush=True)


if __name__ == "__main__":
    main()
