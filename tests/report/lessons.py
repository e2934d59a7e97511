"""Small inputs for the report's tests."""

from importlib.resources import files

import conceptlearn as cl
from conceptlearn.core.quoting import quoted

HOSTILE = ['<b>&"', "</script><script>document.title='run'</script>", "back\\slash", "line\nbreak", "[red]"]


def bundled(name):
    return cl.read(str(files("conceptlearn.examples") / f"{name}.concept"))


def hostile():
    """Each name is an example's and a value, and some are the concept, a kind, a link and an attribute."""
    bold, script, slash, broken, red = names = list(map(quoted, HOSTILE))
    return cl.parse(
        "\n".join(
            f"{'negative' if at % 2 else 'positive'} {script} {name} {{"
            f" a: {slash} [{broken} = {name}]; b: {red}; {bold}({'b, a' if at % 2 else 'a, b'}) }}"
            for at, name in enumerate(names)
        )
    )


def noisy_table(folder):
    """Large things are heavy, but for every seventh."""
    rows = [f"{size},{'heavy' if (size >= 60) != (size % 7 == 3) else 'light'}\n" for size in range(140)]
    (path := folder / "things.csv").write_text("size,weight\n" + "".join(rows))
    return cl.read(path)
