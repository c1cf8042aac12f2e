"""Time Puzzlebox beside the Numba peers of peers.py, on one thread, and check that both agree.

pip install numpy scipy numba && python benches/compare.py
"""

import json
import resource
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
ROUNDS = 5
SEEDS = "4000"


def run(*command: str) -> tuple[Any, float]:
    """A command's JSON, and the CPU time of its whole process."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(command, cwd=ROOT, check=True, capture_output=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return json.loads(output), after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def ours(*arguments: str) -> tuple[Any, float]:
    rounds = (run("target/release/puzzlebox", *arguments, "--json") for _ in range(ROUNDS))
    return min(rounds, key=lambda timed: timed[1])


def peer(*arguments: str) -> Any:
    return run(sys.executable, "benches/peers.py", *arguments, "--repeat", str(ROUNDS))[0]


def main() -> None:
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    print("| Workload | Puzzlebox | Numba | Ratio |\n|---|--:|--:|--:|")
    for label in ("SARSA", "Q-learning"):
        options = "--agent", label, "--seeds", SEEDS, "--threads", "1", "--metrics", "return"
        answer, seconds = ours("run", "benches/presets/cliff.ron", *options)
        agent, theirs = answer["agents"][0], peer("cliff", "--agent", label.lower(), "--runs", SEEDS)
        assert abs(agent["metrics"]["return"]["mean"] - theirs["check"]) < 1, "the two learned different things"
        rate, their_rate = agent["steps"] / seconds / 1e6, theirs["steps_per_second"] / 1e6
        print(f"| `cliff`, {label} | {rate:.0f} M steps/s | {their_rate:.0f} M steps/s | {rate / their_rate:.2f}× |")
    (answer, seconds), theirs = ours("solve", "benches/presets/grid.ron"), peer("grid")
    assert abs(answer["start_value"] - theirs["check"]) < 1e-3, "the two found different values"
    print(f"| `grid` | {seconds * 1e3:.0f} ms | {theirs['seconds'] * 1e3:.0f} ms | {theirs['seconds'] / seconds:.2f}× |")


if __name__ == "__main__":
    main()
