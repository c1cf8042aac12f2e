"""Time Puzzlebox beside the fastest peers of peers.py, on one thread, and check that both agree.

pip install numpy scipy numba jax && python benches/compare.py
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
ROUNDS = 3
THREADS = [["--metrics", "return", "--seeds", "6000", "--threads", count] for count in "12"]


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


def race(name: str, arguments: list[str], theirs: Any, tolerance: float) -> None:
    answer, seconds = ours("run", *arguments, "--threads", "1", "--metrics", "return")
    agent = answer["agents"][0]
    assert abs(agent["metrics"]["return"]["mean"] - theirs["check"]) < tolerance, "the two learned different things"
    rate, their_rate = agent["steps"] / seconds / 1e6, theirs["steps_per_second"] / 1e6
    print(f"| {name} | {rate:.3g} M steps/s | {their_rate:.3g} M steps/s | {rate / their_rate:.2f}× |")


def clock(*arguments: str, lines: str = "") -> float:
    began = time.perf_counter()
    command = ["target/release/puzzlebox", *arguments]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True, input=lines.encode())
    return time.perf_counter() - began


def seconds_for_a_move(plies: int) -> float:
    """The shipped network's mean over the test positions."""
    cases = [json.loads(line) for line in (ROOT / "tests/data/backgammon/choices.jsonl").read_text().splitlines()]
    lines = "".join(f"{case['id']} {case['dice'][0]} {case['dice'][1]}\n" for case in cases)
    return clock("backgammon", "choose", "--plies", str(plies), lines=lines) / len(cases)


def main() -> None:
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    print("| Workload | Puzzlebox | Peer | Ratio |\n|---|--:|--:|--:|")
    for label in ("SARSA", "Q-learning"):
        theirs = peer("cliff", "--agent", label.lower(), "--runs", "4000")
        race(f"`cliff`, {label}", ["benches/presets/cliff.ron", "--agent", label, "--seeds", "4000"], theirs, 1)
    race("`car`", ["benches/presets/car.ron", "--seeds", "100", "--tail", "50"], peer("car", "--runs", "100"), 4)
    theirs = peer("dqn", "--peer", "jax", "--runs", "4")
    race("`dqn`", ["benches/presets/dqn.ron", "--seeds", "4", "--tail", "40"], theirs, 150)
    (answer, seconds), theirs = ours("solve", "benches/presets/grid.ron"), peer("grid")
    assert abs(answer["start_value"] - theirs["check"]) < 1e-3, "the two found different values"
    their_seconds = theirs["seconds"]
    print(f"| `grid` | {seconds * 1e3:.0f} ms | {their_seconds * 1e3:.0f} ms | {their_seconds / seconds:.2f}× |")

    slippery = ["run", "benches/presets/cliff.ron", "--set", "world.slip=0.1", "--metrics", "return", "--seeds", "500"]
    answer, seconds = ours(*slippery, "--threads", "1")
    steps = sum(agent["steps"] for agent in answer["agents"])
    print(f"| `cliff` with slip 0.1 | {steps / seconds / 1e6:.3g} M steps/s | | |")
    with tempfile.TemporaryDirectory() as folder:
        _, seconds = ours("backgammon", "train", "--games", "30000", "--threads", "1", "-o", f"{folder}/net.weights")
    print(f"| backgammon, 198-80-5 | {30000 / seconds:,.0f} games/s | | |")
    for plies in (2, 3):
        print(f"| backgammon, a {plies}-ply move | {seconds_for_a_move(plies) * 1e3:.2g} ms | | |")
    one, two = (min(clock("run", "benches/presets/cliff.ron", *threads) for _ in range(ROUNDS)) for threads in THREADS)
    print(f"| `cliff` on two threads, against one | | | {one / two:.2f}× |")


if __name__ == "__main__":
    main()
