"""Write a Gymnasium toy-text environment as a table that Puzzlebox opens.

python export_gymnasium.py Taxi-v4 > taxi.json
"""

import json
import sys

import gymnasium

env = gymnasium.make(sys.argv[1]).unwrapped
table = {
    "states": env.observation_space.n,
    "actions": env.action_space.n,
    "start": env.initial_state_distrib,
    "P": env.P,
}
json.dump(table, sys.stdout, default=lambda array: array.tolist())
