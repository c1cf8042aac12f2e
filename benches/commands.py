"""Time the command line, worst first: every built-in preset, and then inputs at one size and at ten times that.

cargo build --release && python3 benches/commands.py [presets] [scaling]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

PROGRAM = str(Path(__file__).resolve().parent.parent / "target/release/puzzlebox")


def measure(*arguments: str) -> tuple[float, float]:
    """A command's seconds on the clock, and its peak megabytes, which are never less than this script's own."""
    began = time.perf_counter()
    child = subprocess.Popen([PROGRAM, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, f"{arguments} failed"
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def presets() -> None:
    listed = json.loads(subprocess.run([PROGRAM, "list", "--json"], capture_output=True, check=True).stdout)
    rows = [(*measure("run", entry["name"]), entry["name"]) for entry in listed]
    print("| `puzzlebox run` | Seconds | MB |\n|---|--:|--:|")
    for seconds, megabytes, name in sorted(rows, reverse=True):
        print(f"| `{name}` | {seconds:.2f} | {megabytes:.0f} |")


def written(name: str, text: str) -> str:
    Path(name).write_text(text)
    return name


def lake(cells: int) -> str:
    side, rng = round(cells**0.5), random.Random(0)
    letters = ["S", *rng.choices("FH", [0.97, 0.03], k=side * side - 2), "G"]
    return written("lake.txt", "\n".join("".join(letters[row * side :][:side]) for row in range(side)))


def room(cells: int) -> str:
    side = round(cells**0.5)
    letters = "S" + "." * (side * side - 2) + "G"
    return written("room.txt", "\n".join(letters[row * side :][:side] for row in range(side)))


def table(states: int) -> str:
    rng = random.Random(0)

    def outcomes() -> list[list[float]]:
        return [[0.25, rng.randrange(states), round(rng.random(), 2), rng.random() < 0.01] for _ in range(4)]

    with open("table.json", "w") as file:
        file.write(f'{{"states": {states}, "actions": 6, "start": {[1] + [0] * (states - 1)}, "P": {{')
        for state in range(states):
            file.write(f'{"," if state else ""}"{state}": {json.dumps({a: outcomes() for a in range(6)})}')
        file.write("}}")
    return "table.json"


def log(rows: int) -> str:
    rng, states = random.Random(0), rows * 3 // 10
    with open("log.csv", "w") as file:
        file.write("state,action,reward,next_state,done\n")
        for _ in range(rows):
            state, action, following = rng.randrange(states), rng.randrange(4), rng.randrange(states)
            file.write(f"{state},{action},{rng.uniform(-1, 1):.4f},{following},{int(rng.random() < 0.01)}\n")
    return "log.csv"


def agents(count: int) -> str:
    listed = ", ".join(f'(label: "A{n}", learner: DynaQ())' for n in range(count))
    return written("agents.ron", f"Preset(episodes: 200, agents: [{listed}])")


RETURNS = ["--metrics", "return"]
INPUTS: list[tuple[str, int, Callable[[int], list[str]]]] = [
    ("`solve`: cells of a random lake", 40_000, lambda n: ["solve", lake(n), "--json"]),
    ("`solve`: cells of an open room", 100_000, lambda n: ["solve", room(n), "--json"]),
    ("`run`: cells of a random lake", 40_000, lambda n: ["run", lake(n)]),
    ("`solve`: states of a random table", 5_000, lambda n: ["solve", table(n), "--json"]),
    ("`run`: states of a random table", 5_000, lambda n: ["run", table(n), "--seeds", "4"]),
    ("`run`: episodes on the cliff", 5_000, lambda n: ["run", "cliff-walking", "--episodes", str(n)]),
    ("`run --csv`: seeds", 200, lambda n: ["run", "cliff-walking", "--seeds", str(n), "--csv", "rows.csv", *RETURNS]),
    ("`run`: Dyna-Q agents", 3, lambda n: ["run", agents(n), *RETURNS]),
    ("`run`: tilings on the car", 8, lambda n: ["run", "mountain-car", "--set", f"tilings={n}", *RETURNS]),
    ("`fit`: rows, with 0.3 states a row", 1_000_000, lambda n: ["fit", log(n), "--json"]),
]


def scaling() -> None:
    rows = []
    for name, size, command in INPUTS:
        (small, small_mb), (large, large_mb) = measure(*command(size)), measure(*command(10 * size))
        text = f"| {name} | {size:,} | {small:.2f} s, {small_mb:.0f} MB | {large:.2f} s, {large_mb:.0f} MB |"
        rows.append((large / small, f"{text} {large / small:.1f} |"))
    print("| Input | Size | At that size | At ten times | Ratio |\n|---|--:|--:|--:|--:|")
    print("\n".join(text for _, text in sorted(rows, reverse=True)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for part in sys.argv[1:] or ["presets", "scaling"]:
            {"presets": presets, "scaling": scaling}[part]()
            print()
