"""Write a Gymnasium environment's table of transitions as JSON that Puzzlebox opens.

python export_gymnasium.py Taxi-v4 > taxi.json
python export_gymnasium.py FrozenLake-v1 map_name=8x8 is_slippery=False > lake.json
"""

import argparse
import ast
import json
import sys
from typing import Any

import gymnasium

ACTION_NAMES = {
    "FrozenLakeEnv": ["left", "down", "right", "up"],
    "CliffWalkingEnv": ["up", "right", "down", "left"],
    "TaxiEnv": ["south", "north", "east", "west", "pick up", "drop off"],
}


def option(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("write NAME=VALUE, such as is_slippery=False")
    try:
        return name, ast.literal_eval(value.capitalize() if value in ("true", "false") else value)
    except (ValueError, SyntaxError):
        return name, value


def describe(env: gymnasium.Env) -> dict[str, Any]:
    world = env.unwrapped
    kind = next((cls.__name__ for cls in type(world).__mro__ if cls.__name__ in ACTION_NAMES), None)
    table = {
        "states": len(world.P),
        "start": getattr(world, "initial_state_distrib", None),
        "time_limit": env.spec.max_episode_steps,
        "action_names": ACTION_NAMES.get(kind),
        "P": {str(state): {str(action): row[action] for action in row} for state, row in world.P.items()},
    }
    if kind == "FrozenLakeEnv":
        table["map"] = [b"".join(row).decode() for row in world.desc]
    elif kind == "CliffWalkingEnv":
        rows, columns = world.shape
        table["map"] = ["." * columns] * (rows - 1) + ["S" + "C" * (columns - 2) + "G"]
    elif kind == "TaxiEnv":
        table["state_names"] = [str(tuple(world.decode(state))) for state in world.P]
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("id", help="such as FrozenLake-v1")
    parser.add_argument("options", nargs="*", type=option, metavar="NAME=VALUE", help="passed to gymnasium.make")
    arguments = parser.parse_args()
    try:
        env = gymnasium.make(arguments.id, **dict(arguments.options))
    except (gymnasium.error.Error, TypeError, KeyError) as error:
        sys.exit(f"{arguments.id} cannot be made: {error}")
    if not hasattr(env.unwrapped, "P"):
        sys.exit(
            f"{arguments.id} keeps no table of transitions, as FrozenLake, CliffWalking and Taxi do. "
            "If its states can be listed, write what happens in it to a CSV with the columns "
            "state, action, reward, next_state, terminated and truncated, and open that."
        )
    if getattr(env.unwrapped, "fickle_passenger", False):
        sys.exit("A fickle passenger is not in Taxi's table, so the values would be wrong.")
    json.dump(describe(env), sys.stdout, default=lambda array: array.tolist())


if __name__ == "__main__":
    main()
