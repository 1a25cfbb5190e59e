"""`cogmaps evaluate`."""

from argparse import Namespace

from cogmaps.api.evaluating import evaluate
from cogmaps.cli.summary import print_summary


def run(options: Namespace) -> int:
    result = evaluate(*options.overrides, config_dir=options.config_dir)

    from cogmaps.evaluation.outputs import Evaluation

    if isinstance(result, Evaluation):  # a table of checkpoints has no headline
        print_summary(result)
    return 0
