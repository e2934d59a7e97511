"""Version spaces: Haussler's lesson, whose G doubles with each negative, and learning by asking."""

from dataclasses import replace
from functools import partial
from random import Random

import conceptlearn as cl
from benchmarks.tables import print_heading, print_row
from benchmarks.timing import timed


def haussler(attributes: int) -> str:
    """One positive that is T everywhere, and a negative for each pair of attributes."""

    def row(label: str, false: tuple[int, ...]) -> str:
        return f"{label} c [{', '.join(f'a{at} = ' + 'TF'[at in false] for at in range(attributes))}]"

    return "\n".join([row("positive", ()), *(row("negative", (at, at + 1)) for at in range(0, attributes, 2))])


def learned_and_printed(text: str) -> str:
    return str(cl.learn(cl.parse(text), method="version-space"))


def questions_to_converge(seed: int, attributes: int = 20) -> int:
    random = Random(seed)
    names = [f"a{at}" for at in range(attributes)]
    first = {name: random.choice("xyz") for name in names}
    wanted = set(random.sample(names, random.randint(1, attributes)))
    declared = "".join(f"attribute {name}: x, y, z\n" for name in names)
    data = cl.parse(f"{declared}positive c [{', '.join(f'{name} = {value}' for name, value in first.items())}]")
    model, asked = cl.learn(data, method="version-space"), 0
    while question := model.suggest():
        label = all(args[1] == first[name] for name, args in question.facts if name in wanted)
        model.observe(replace(question, label=label))
        asked += 1
    if not model.report()["converged"]:
        raise SystemExit(f"seed {seed} ran out of questions before it converged")
    return asked


def main() -> None:
    print_heading("Attributes", "Members of G", "Seconds to read, learn and print")
    for attributes in 20, 200, 400:
        seconds = timed(partial(learned_and_printed, haussler(attributes)))[1]
        print_row(attributes, f"2^{attributes // 2}", f"{seconds:.2f}")
    print(f"\nMost questions for 20 attributes, in 20 concepts: {max(map(questions_to_converge, range(1000, 1020)))}.")


if __name__ == "__main__":
    main()
