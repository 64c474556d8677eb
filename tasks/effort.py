"""`inspect eval tasks/effort.py`: the data-repair experiment. The options are in docs/estimate.md."""

from typing import Any

from inspect_ai import Task, task

import watchglass


@task
def effort(**options: Any) -> Task:
    return watchglass.effort(**options)
