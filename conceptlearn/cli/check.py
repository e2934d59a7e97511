"""`conceptlearn check`"""

from dataclasses import asdict

import conceptlearn as cl
from conceptlearn.cli.options import DEFAULT_READING, File, Reading, refuse_unknown_options
from conceptlearn.cli.output import note
from conceptlearn.core.quoting import counted


def check(*files: File, reading: Reading = DEFAULT_READING) -> int:
    """Report every error in the files, and warn of likely slips.

    Example: `conceptlearn check examples/arch.concept`
    """
    refuse_unknown_options(files)
    problems = cl.check(files, **asdict(reading))
    note(*problems)
    warnings = sum(problem.is_warning for problem in problems)
    errors = len(problems) - warnings
    print(f"{counted(errors, 'error')}, {counted(warnings, 'warning')}" if problems else "No problems found.")
    return 2 if errors else 0
