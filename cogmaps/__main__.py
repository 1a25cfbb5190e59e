"""`python -m cogmaps`."""

import sys

from cogmaps.cli import main

sys.exit(main())
