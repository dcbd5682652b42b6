"""`armilu train` for the Accelerate launcher, with the same options.

accelerate launch --config_file accelerate_config.yaml --num_processes 4 train.py --recipe NAME --data DIR --out DIR
"""

import sys

from armilu.cli import main

if __name__ == "__main__":
    raise SystemExit(main(["train", *sys.argv[1:]]))
