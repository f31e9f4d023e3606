import numpy as np
import pytest

from imprecise_stats import Intervals

# Templates for an exact value, a range, and the rows open below and above.
STYLES = [
    ("{0}", "{0}-{1}", "<{1}", ">{0}"),
    (" {0} ", "{0} – {1}", "≤ {1}", "{0}+"),
    ("={0}", "from {0} to {1}", "{1} or less", "at least {0}"),
    ("[{0}, {1}]", "({0}; {1}]", "({0}, {1}]", "[{0}, {1})"),
]
PIECES = [*"0123456789" * 5, *".,-+ eEk<>=≤±–[]();$%/'^×\n\0é１", "to", "inf", "ND", " or more", "e308", ",000", "May"]


def random_intervals(rng, rows):
    ends = rng.standard_normal((2, rows)) * 10.0 ** rng.choice([-300, -8, 0, 0, 2, 5, 20, 300], (2, rows))
    lower, upper = np.sort(np.where(rng.random(rows) < 0.5, ends, np.round(ends, 2)), axis=0)
    kind = rng.integers(5, size=rows)
    upper = np.where(kind == 0, lower, upper)
    return Intervals(np.where(np.isin(kind, [2, 4]), -np.inf, lower), np.where(kind >= 3, np.inf, upper))


def as_text(lower, upper, style, number):
    if lower == -np.inf and upper == np.inf:
        return "(-inf, inf)"
    template = style[0 if lower == upper else 2 if lower == -np.inf else 3 if upper == np.inf else 1]
    return template.format(number(lower), number(upper))


@pytest.mark.parametrize("decimal", ".,")
@pytest.mark.parametrize("number", [repr, "{:,}".format, "{:.17E}".format], ids=["shortest", "grouped", "scientific"])
def test_intervals_written_as_text_read_back_equal(number, decimal):
    rng = np.random.default_rng(1)
    data = random_intervals(rng, 2000)
    marks = str.maketrans(".,", ",." if decimal == "," else ".,")
    texts = [
        as_text(lower, upper, STYLES[rng.integers(len(STYLES))], lambda x: number(x).translate(marks))
        for lower, upper in zip(data.lower.tolist(), data.upper.tolist(), strict=True)
    ]
    assert Intervals.parse(texts, decimal=decimal).to_frame().equals(data.to_frame())


def test_a_long_column_of_repeats_reads_as_its_distinct_cells_do():
    texts = np.array(["<0.5", "1,200", "3-4k", "ND", "5 ± 1"])
    rows = np.random.default_rng(2).integers(len(texts), size=30_000)
    expected = Intervals.parse(texts, detection_limit=1)[rows]
    assert Intervals.parse(texts[rows], detection_limit=1).to_frame().equals(expected.to_frame())


@pytest.mark.parametrize("options", [{}, {"decimal": ","}, {"convention": "brackets"}, {"convention": "dilution"}])
def test_arbitrary_text_gives_a_result_or_a_value_error(options):
    rng = np.random.default_rng(3)
    read, messages = {}, []
    for _ in range(1500):
        text = "".join(PIECES[at] for at in rng.integers(len(PIECES), size=rng.integers(1, 7)))
        try:
            read[text] = Intervals.parse([text], **options)
        except ValueError as error:
            messages.append(str(error))
    assert min(len(read), len(messages)) > 200
    assert all(message.startswith("Cannot read row 0: ") for message in messages)
    if "convention" not in options:  # A convention reads each cell in the light of the others.
        assert Intervals.parse(list(read), **options).lower.tolist() == [data.lower[0] for data in read.values()]


@pytest.mark.parametrize("piece", [" ", "1", "1 ", ",000", " 000", ",00", "-", "1-", "<", "(", "ND ", ".", "$ "])
def test_long_runs_do_not_make_the_grammar_backtrack(piece):
    # These fill a cell to its limit, where a pattern that backtracked over them would not finish.
    run = piece * (320 // len(piece))
    for text in (f"{run * 3}!", f"[1{run},{run}1{run}!", f"{run}1{run}-1{run}!", f"ND{run}({run}<{run}!"):
        with pytest.raises(ValueError, match="not a value"):
            Intervals.parse([text])
