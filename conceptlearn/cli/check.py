"""`conceptlearn check`"""

import conceptlearn as cl
from conceptlearn.cli.options import Dates, Decimal, Encoding, File, Format, Header, refuse_unknown_options
from conceptlearn.cli.output import counted, note


def check(
    *files: File,
    encoding: Encoding = None,
    format: Format = "concept",
    decimal: Decimal = None,
    dates: Dates = None,
    header: Header = None,
) -> int:
    """Report every error in the files, and warn of likely slips.

    Example: `conceptlearn check examples/arch.concept`
    """
    refuse_unknown_options(files)
    problems = cl.check(files, encoding=encoding, format=format, decimal=decimal, dates=dates, header=header)
    for problem in problems:
        note(str(problem))
    warnings = sum(problem.is_warning for problem in problems)
    errors = len(problems) - warnings
    print(f"{counted(errors, 'error')}, {counted(warnings, 'warning')}" if problems else "No problems found.")
    return 2 if errors else 0
