"""The same as `cogmaps evaluate`. Run with --help for examples."""

import sys

from cogmaps.cli import main

if __name__ == "__main__":
    sys.exit(main(["evaluate", *sys.argv[1:]]))
