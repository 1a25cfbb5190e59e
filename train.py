"""The same as `cogmaps train`. Run with --help for examples."""

import sys

from cogmaps.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
