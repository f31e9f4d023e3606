import pickle
from pathlib import Path

import numpy as np
import pytest

from imprecise_stats import read_table
from imprecise_stats.io.table import read_frame
from validation.benchmarks.reading import write

INF = np.inf
EXAMPLES = Path(__file__).parents[2] / "examples"
CLEAN = "site,lead,depth\nÅre,<0.5,1.5\nÅre,0.75,20\nKöln,1.5–2.5,3\nKöln,>4,4.25\n"
BOUNDS = [[-INF, 0.5], [0.75, 0.75], [1.5, 2.5], [4, INF]]
QUOTED = "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines())
FORMS = {
    "clean": CLEAN,
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr, no last line end": CLEAN.replace("\n", "\r").strip(),
    "windows code page": CLEAN.encode("cp1252"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": QUOTED.replace(".", ","),
    "spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": QUOTED.replace(",", ", "),
    "header case": CLEAN.replace("lead", " LEAD "),
    "title": "Lead, 2024\n\n" + CLEAN,
    "padded title": "Lead,,\n,,\n" + CLEAN,
    "notes": 'sep=,\nAnalyte,Lead\n"Two\nlines",2024\n' + CLEAN,
    "empty rows": CLEAN.replace("Köln", "\n,,\n  \nKöln") + ",,\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": CLEAN.replace("5\n", "5,\n"),
    "nul padding": CLEAN.replace("Åre", "Åre\0"),
    "accents apart": CLEAN.replace("ö", "o\u0308", 1),
}


def rows(table):
    return table.data.to_frame().to_numpy().tolist()


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it(save, form):
    table = read_table(save(FORMS[form]), column="lead")
    assert rows(table) == BOUNDS
    assert table.others.to_dict("list") == {"site": ["Åre", "Åre", "Köln", "Köln"], "depth": [1.5, 20, 3, 4.25]}


@pytest.mark.parametrize("names", [[], ["lead", "log"]])
@pytest.mark.parametrize("form", FORMS)
def test_a_frame_with_no_observations_chosen(save, form, names):
    frame, reading = read_frame(save(FORMS[form]), names=names)
    assert frame.columns[1] == ("LEAD" if form == "header case" and not names else "lead")
    assert frame.iloc[0, 1] == f"<0{reading.decimal}5"
    assert frame["depth"].tolist() == [1.5, 20, 3, 4.25]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_file_full_of_symbols_is_not_taken_for_another_encoding(save, encoding):
    assert rows(read_table(save("µg/L\n€1 ± €1\n€2–€3\n".encode(encoding)), column="µg/L")) == [[0, 2], [2, 3]]


def test_a_file_split_at_the_wrong_mark_names_the_option(save):
    with pytest.raises(ValueError, match=r"There is no column 'lead'.*give `separator`"):
        read_table(save("site;lead\na;1\nb;2\n"), column="lead", separator="|")


def test_a_name_may_leave_out_its_unit_unless_that_is_all_that_differs(save):
    table = read_table(save("Lead (2024)\n\nLead (µg/L),Zinc [ppm],Zinc [flag]\n<1,2,a\n"), column="lead")
    assert (rows(table), table.reading.columns) == ([[-INF, 1]], ("Lead (µg/L)",))
    with pytest.raises(ValueError, match=r"'Zinc \[ppm\]', 'Zinc \[flag\]'; spell out"):
        read_table(save("Zinc [ppm],Zinc [flag]\n2,a\n"), column="zinc")


def test_options_override_what_is_found(save):
    path = save("x\n1\nместо:x\nОмск:1,500\n".encode("cp1251"))
    table = read_table(path, column="x", encoding="cp1251", separator=":", header_line=3, decimal=",")
    assert (rows(table), table.others["место"].to_dict()) == ([[1.5, 1.5]], {4: "Омск"})


@pytest.mark.parametrize("options", [{}, {"column": "lead"}])
def test_one_column_with_commas_in_its_cells(save, options):
    assert rows(read_table(save("lead\n1\n<0,5\n\n[2; 3,5]\n4,5\n"), **options)) == [
        [1, 1],
        [-INF, 0.5],
        [2, 3.5],
        [4.5, 4.5],
    ]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("label", "last"), [("b", 8), ('"b\nc"', 9)])
def test_lines_are_those_of_the_file(save, end, label, last):
    text = f"Title\n\nsite;x\na;1,5\n\nd;NA\n{label};2\ne;3\n".replace("\n", end)
    table = read_table(save(text), column="X", missing="drop", convention="brackets")
    assert table.others.index.tolist() == [4, 7, last]
    assert str(table.reading) == (
        "Header in line 3; separated by semicolons; decimal comma; brackets convention; 1 dropped as missing (line 6)."
    )
    with pytest.raises(ValueError, match=f"(?s)line 6: 'NA'.*line {last}: 'lost' under 'x'"):
        read_table(save(text.replace("e;3", "e;lost")), column="x")


def test_a_table_unpacks_and_pickles(save):
    table = pickle.loads(pickle.dumps(read_table(save(CLEAN), column="lead")))
    data, others = table
    assert (len(data), len(others), table.reading.columns, table.reading.separator) == (4, 4, ("lead",), ",")
    assert repr(table).endswith("others=['site', 'depth'])")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('x,y\n"1,500",1\n2.5,1\n', 1500),
        ('x,y\n"1,500",1\n"0,250",1\n', 1.5),
        ('x,y\n"$1,500",1\n', 1500),
        ('x,y\n"1,500",2.5\n', 1500),
        ("x;y\n1,500;2,5\n", 1.5),
        ("x;y\n1.500;2,5\n", 1500),
        ("x;y\n1.500;2.5\n", 1.5),
        ("x,y\n1.500,1\n", 1.5),
        ("x;y\n1,500;1\n" + "1;1\n" * 2000 + "2,5;1\n", 1.5),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_file_shows_its_decimal_mark(save, text, value):
    assert read_table(save(text), column="x").data.lower[0] == value


@pytest.mark.parametrize(
    "text",
    [
        'x,y\n"1,500",1\n',
        "x\n<1,500\n",
        "x;y\n1.500;1\n",
        "x\ty\n1\t1,500\n",
        'x,y\n1.500,"1,2"\n',
        "x;y\n1,500;31.01.2024\n",
    ],
)
def test_a_mark_in_doubt_names_the_option(save, text):
    with pytest.raises(ValueError, match=r"line 2, '<?1.500' could mean two things.*`decimal`"):
        read_table(save(text), column="x")
    assert len(read_table(save(text), column="x", decimal=".").data) == 1


def test_other_columns_are_numbers_or_labels(save):
    text = (
        "x,n,gap,code,band,land,dirty,,n\n1,1,NA,007,1-2,NA,1,a,4\n2,2,2.5,010,3+,,2,b,5\n3,3,,011,3+,na,about 3,c,6\n"
    )
    table = read_table(save(text), column="x")
    assert [kind.kind for kind in table.others.dtypes] == list("ifOOOOOi")
    assert table.others.iloc[0].drop("gap").tolist() == [1, "007", "1-2", "NA", "1", "a", 4]
    assert table.others.isna().sum().tolist() == [0, 2, 0, 0, 1, 0, 0, 0]
    assert any("'about 3' in line 4" in note for note in table.reading.notes)


def test_two_spellings_of_a_label_are_noted(save):
    assert "'North' and 'NORTH'" in str(read_table(save("site,x\nNorth,1\nNORTH,2\n"), column="x").reading)


def test_two_columns_of_bounds_with_counts(save):
    path = save("lo,hi,n\n,9,1\n10,19,2\n20,Inf,3\n7,7,4\n30,NA,5\nNA,,\n")
    table = read_table(path, lower="lo", upper="hi", weights="n", missing="drop", convention="brackets")
    assert rows(table) == [[-INF, 10, 1], [10, 20, 2], [20, INF, 3], [7, 7, 4], [30, INF, 5]]
    assert (table.others.shape, table.reading.dropped) == ((5, 0), (7,))


def test_value_and_qualifier(save):
    path = save("x,q,dl\n1,,\n2,<,\n3,>=,\n4,U,\n5,J,none\n,ND,0.6\n0,nd,<0.7\n<8,<,\nND,U,0.9\n")
    data, others = read_table(path, column="x", qualifier="q", detection_limit="dl")
    assert data.lower.tolist() == [1, -INF, 3, -INF, 5, -INF, -INF, -INF, -INF]
    assert data.upper.tolist() == [1, 2, INF, 4, 5, 0.6, 0.7, 8, 0.9]
    assert others.empty


def test_fuzzy_corners(save):
    path = save("a,b,c,d\n1,2,3,4\n-inf,-inf,5,6\nNA,,,\n")
    table = read_table(path, fuzzy=list("abcd"), missing="unknown")
    assert rows(table) == [[1, 2, 3, 4], [-INF, -INF, 5, 6], [-INF, -INF, INF, INF]]
    assert rows(read_table(save("a;m;d\n1;2,5;3\n"), fuzzy=list("amd"))) == [[1, 2.5, 2.5, 3]]


X, TWO, THREE = {"column": "x"}, {"lower": "x", "upper": "y"}, {"fuzzy": list("xyz")}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", X, "empty"),
        ("x,y\n,\n", X, "no rows below the header in line 1"),
        ("1\n2\n", {}, "no header"),
        ("a,b\n1,2\n", X, "no column 'x'; the columns are 'a', 'b'"),
        ("x,y\n1,2\n", {}, "say which"),
        ("x,x\n1,2\n", X, "2 columns are named"),
        ("y,x\na,1\nb,1,500\n", X, "line 3.*more cells"),
        ('x,y\n1,a\n2,"b\n3,c\n', X, "line 3 has a quote"),
        ('x,y\n1,"a\n2,"b"\n3,c\n', X, "line 2 has a quote"),
        ("y,x\na,1\nb,2\nTotal,3\n", X, "line 4.*summary"),
        ("y,x\na,1\nSource: lab\n", X, "line 3: a blank cell under 'x', beside 'Source: lab'"),
        ("x\n" + "1" * 2000, X, "line 2.*limit of 1,000"),
        ("x\n" + "1" * 200_000, X, "line 2.*limit of 131,072"),
        (b"\x81\x8d\xff\x90", X, "not text"),
        (b"\xd0\xcf\x11\xe0", X, "old or password-protected"),
        (b"PK\x03\x04", X, "not a readable workbook"),
        ("x,y\n2,1\n", TWO, "line 2: '2', '1' under 'x', 'y' is in reverse"),
        ("x,y\n<1,2\n", TWO, "line 2.*plain number"),
        ("x,y\n$1,€2\n", TWO, "line 2.*second unit"),
        ("x,y\n1 mg/L,2 mg/kg\n", TWO, "line 2.*metric prefix"),
        ("x,y,z\n,,a\n", TWO, "line 2.*`missing`"),
        ("x,y\n1,-1\n", X | {"weights": "y"}, "line 2.*no count"),
        ("x,y\n1,\n", X | {"weights": "y"}, "line 2.*no count"),
        ("x,y\n1,TRUE\n", X | {"qualifier": "y"}, "line 2.*qualifier"),
        ("x,y\n<1,>\n", X | {"qualifier": "y"}, "line 2.*qualifier"),
        ("x,y\n,ND\n", X | {"qualifier": "y", "missing": "drop"}, "line 2.*no limit"),
        ("x,y\nND,low\n", X | {"detection_limit": "y"}, "line 2: 'low'"),
        ("x,y\nND,\n", X | {"detection_limit": "y"}, "line 2.*no limit"),
        ("x,y,z\n1,3,2\n", THREE, "line 2.*reverse"),
        ("x,y,z\n1,,2\n", THREE | {"missing": "drop"}, "line 2.*lacks a corner"),
        ("x,y,z\n1,2,3\n-inf,1,2\n", THREE, "line 3.*open side"),
        ("x\n1\n", {"lower": "x"}, "both"),
        ("x\n1\n", X | TWO, "only one"),
        ("x\n1\n", {"fuzzy": "xyz"}, "three or four"),
        ("x\n1\n", TWO | {"convention": "dilution"}, "only to one `column`"),
        ("x\n1\n", {"separator": "tab"}, "one character"),
        ("x\n1\n", {"encoding": "nonesuch"}, "unknown"),
        ("x\n1\n", {"sheet": "a"}, "not a workbook"),
        ("x\n1\n", {"header_line": 0}, "counting from 1"),
        ("é\n1\n", {"encoding": "ascii"}, "cannot be read"),
        ("x\n1\n", {"header_line": 9}, "line 9"),
    ],
    ids=lambda value: ascii(value)[:25],
)
def test_refusals(save, text, options, message):
    with pytest.raises(ValueError, match=message):
        read_table(save(text), **options)


def test_arbitrary_files_give_a_result_or_a_value_error(save):
    rng = np.random.default_rng(0)
    pieces = [*'1122334455,,;\t\n\n\n\r" .<-\0é', "x", "NA"]
    read = 0
    for _ in range(400):
        text = rng.choice(["x\n", "x,y\n", ""]) + "".join(pieces[at] for at in rng.integers(len(pieces), size=5))
        try:
            data, others = read_table(save(text), column="x", missing="unknown")
        except ValueError as error:
            if type(error).__module__.partition(".")[0] not in ("builtins", "imprecise_stats"):
                raise
        else:
            assert len(data) == len(others)
            read += 1
    assert read > 20


@pytest.mark.parametrize("distinct", [200, 150_000])
def test_a_long_file_reads_back_as_written(tmp_path, distinct):
    expected = write(tmp_path / "long.csv", 150_000, distinct, sites=True)
    data, others = read_table(tmp_path / "long.csv", column="lead")
    assert data.to_frame().equals(expected.to_frame())
    assert others["site"][150_001] == f"Site {149_999 % 7}"


def test_the_example_files():
    assert read_table(EXAMPLES / "wells.csv", column="lead").others["site"].value_counts().tolist() == [24] * 3
    assert read_table(EXAMPLES / "mic.csv", column="mic", weights="isolates", convention="dilution").data.nobs == 240
    assert rows(read_table(EXAMPLES / "experts.csv", fuzzy=["least", "likely_from", "likely_to", "most"]))[0] == [
        24,
        32,
        40,
        49,
    ]
