"""Writes a random log of transitions to standard output: make_log.py ROWS STATES [ACTIONS]."""

import random
import sys


def main(rows: int, states: int, actions: int = 4) -> None:
    rng = random.Random(0)
    print("state,action,reward,next_state,done")
    for _ in range(rows):
        state, action, following = rng.randrange(states), rng.randrange(actions), rng.randrange(states)
        print(f"{state},{action},{rng.uniform(-1, 1):.4f},{following},{int(rng.random() < 0.01)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
