"""Facts read a second, from one `.concept` file spaced in several ways."""

import re
from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import conceptlearn as cl
from benchmarks.tables import print_heading, print_row
from benchmarks.timing import typical_seconds

SPACINGS: dict[str, Callable[[str], str]] = {
    "as given": lambda text: text,
    "as the library writes it": lambda text: str(cl.parse(text)),
    "no optional spaces": lambda text: re.sub(r" *([][(){},:;=\n]) *", r"\1", text),
    "spaces round every sign": lambda text: re.sub(r"([][(){},:;=])", r"  \1  ", text),
    "tabs and CRLF": lambda text: text.replace(" ", "\t").replace("\n", "\r\n"),
    "a statement a line": lambda text: text.replace(";", "\n"),
    "an example a line": lambda text: re.sub(r"\n +", "; ", text.replace("{\n", "{")).replace("\n}", " }"),
    "breaks inside brackets": lambda text: re.sub(r"([\[(,])", "\\1\n    ", text),
    "comments and blank lines": lambda text: text.replace("\n", "  # checked\n\n"),
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a UTF-8 file without quoted names, such as trains1-train.concept")
    text = re.sub("#.*", "", parser.parse_args().file.read_text(encoding="utf-8"))
    data = cl.parse(text)
    facts = len(data.background.world) + sum(len(example.facts) for example in data)
    print(f"{facts:,} facts\n")
    print_heading("Spacing", "Facts a second")
    with TemporaryDirectory() as folder:
        path = Path(folder, "respaced.concept")
        for name, respaced in SPACINGS.items():
            path.write_bytes(respaced(text).encode())
            if cl.read(path) != data:
                raise SystemExit(f"the file reads differently with {name}")
            print_row(name, f"{round(facts / typical_seconds(partial(cl.read, path), 9), -3):,.0f}")


if __name__ == "__main__":
    main()
