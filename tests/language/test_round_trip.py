"""What is written reads back equal."""

import pytest
from hypothesis import given

from conceptlearn.core.background import Background
from conceptlearn.core.dataset import Dataset
from conceptlearn.language import check_sources, parse, read_sources, source_from_path
from tests.language import strategies
from tests.language.strategies import KEYWORDS, ODD_NAMES, SAMPLES, tries


def assert_reads_back(dataset):
    read = parse(str(dataset))
    assert read == dataset
    assert str(read) == str(dataset)


@tries(120)
@given(strategies.lessons)
def test_lessons(dataset):
    assert_reads_back(dataset)


@tries(200)
@given(strategies.models)
def test_models(dataset):
    assert_reads_back(dataset)


@tries(30)
@given(strategies.rival_models)
def test_rivals(dataset):
    assert_reads_back(dataset)


@tries(100)
@given(strategies.table_models())
def test_table_models(dataset):
    assert_reads_back(dataset)


@tries(100)
@given(strategies.rule_models)
def test_rule_models(dataset: Dataset) -> None:
    assert_reads_back(dataset)


@tries(80)
@given(strategies.vocabularies())
def test_vocabularies(vocabulary):
    assert_reads_back(Dataset(background=Background(vocabulary)))


@pytest.mark.parametrize("name", KEYWORDS + ODD_NAMES)
def test_a_name_in_every_position(name):
    text = """kind N: other; attribute declared: N; attribute listed: N, other; link N: symmetric
        operational N, N; learned N by N; N: N & N [N = N]; N(N); N(); N, N [N = N]
        positive N N { N: N; N(N, N, N) }; ask N(N) N [N = N] { N [N = N]; N(N(N)) }
        rule N if N(N), N = N, N: N | other, not N [N != N], N - N < N * N
        concept N(N) { must N(?a, N); usually N [N in N | other] else guess no
                       must one of { N: N | other; N(); N = N; [N is unknown] } }
        learned N by N [N = N]; learned rule N; learned rule N (1 of 2); learned rule N(N) if N: N (1 row)
        learned rule N if [N = N]; learned rule N if N = N (1 of 2)
        target N: N, other with positive N
        predict N { if N(N), [N = N or unknown] then N (1 of 2); if N: N { else N }; else N }
        rule N if some ?x: N [N = N] { N(?x) }, N has the least N among ?x: N, all ?x: N have different N, N+(N, N)
        rule N if more ?x: N than ?y: N, sum ?x { N(?x, N) } > N, every ?x: N where { N(?x, N) } { N: N }
        predict N { if no ?x: N { else N }; if no ?x { N(?x, N); N [N = N]; N: N } { else N }; else N }
        predict amount { else 1 + 2 * [N or 3] }"""
    escaped = "".join(f"\\u{ord(character):04x}" for character in name)
    assert_reads_back(parse(text.replace("N", f'"{escaped}"')))


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_samples(path):
    source = source_from_path(path)
    assert check_sources([source]) == []
    assert_reads_back(read_sources([source]))
