"""Files as agencies and laboratories publish them, and ordinary files that only resemble those."""

import json
from pathlib import Path

import numpy as np
import pytest

from imprecise_stats import Intervals, read_table
from imprecise_stats.io.delimited import _split_any, _split_regular

INF = np.inf
FOLDER = Path(__file__).parents[1] / "cases"
CASES = json.loads((FOLDER / "files.json").read_text(encoding="utf-8"))
X, TWO = {"column": "x"}, {"lower": "lo", "upper": "hi"}
PORTAL = (
    "ActivityDepthHeightMeasure/MeasureValue,ActivityDepthHeightMeasure/MeasureUnitCode,ResultDetectionConditionText,"
    "CharacteristicName,ResultMeasureValue,ResultMeasure/MeasureUnitCode,MeasureQualifierCode,"
    "DetectionQuantitationLimitMeasure/MeasureValue,DetectionQuantitationLimitMeasure/MeasureUnitCode\n"
    "1,m,,Zinc,0.02,mg/l,,,\n3,ft,Not Detected,Zinc,,,,5,ug/l\n2,m,,Zinc,0.04,mg/l,J,5,ug/l\n"
    "1,m,Present Above Quantification Limit,Zinc,,,,0.5,mg/l\n"
)
IN_PORTAL = {"column": "ResultMeasureValue", "detection_limit": "DetectionQuantitationLimitMeasure/MeasureValue"}


def bounds(data):
    return list(zip(data.lower.tolist(), data.upper.tolist(), strict=True))


def table_of(text):
    return text.replace("|", "\n") + "\n"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_stored_files(case):
    path = FOLDER / "files" / case["file"]
    if "refusal" in case:
        with pytest.raises(ValueError, match=r"line \d|no column") as caught:
            read_table(path, **case["options"])
        assert [word for word in case["refusal"] if word not in str(caught.value)] == []
        return
    data, others = table = read_table(path, **case["options"])
    assert bounds(data) == bounds(Intervals(case["lower"], case["upper"]))
    assert data.weights.tolist() == case.get("weights", [1] * len(data))
    assert {name: others[name].tolist() for name in case.get("groups", ())} == case.get("groups", {})
    assert list(table.reading.dropped) == case.get("dropped", list(table.reading.dropped))
    assert [word for word in case.get("mentions", ()) if word not in str(table.reading)] == []


@pytest.mark.parametrize(
    ("text", "options", "name"),
    [
        ("a,x|<,1|,2", X, "a"),
        (",x|≤,1|=,2", X, "column 1"),
        ("x,mdl,rl,Lab Qual|1,1,2,U|3,1,2,J|4,1,2,B", X, "Lab Qual"),
        ("lab_id,x,lab_flag|7,1,ND|8,2,", X, "lab_flag"),
        ("x,X_Cen|1,1|2,0", X, "X_Cen"),
        ("x,xCen|1,TRUE|2,TRUE", X, "xCen"),
        ("x,Detected?|1,No|2,Yes", X, "Detected?"),
        ("x,below LOD|1,x|2,", X, "below LOD"),
        ("x,<LOD|1,Y|2,N", X, "<LOD"),
        ("x,D_x|1,Not detected|2,Detected", X, "D_x"),
        ("x,comment|1,Below detection limit|2,sampled late", X, "comment"),
        ("Arsenic,d_Arsenic|1,0|2,1", {"column": "Arsenic"}, "d_Arsenic"),
        ("x,LOD,below LOD|1,1,TRUE|2,1,FALSE", X, "below LOD"),
        ("x,MDL,MDL flag|1,1,1|2,1,0", X, "MDL flag"),
        ("months,vital status|9,alive|2,dead", {"column": "months"}, "vital status"),
        ("x,fate|9,censored|2,died", X, "fate"),
        ("days,status|9,0|2,1", {"column": "days"}, "status"),
        ("hours,state|9,Suspended|2,Failed", {"column": "hours"}, "state"),
        ("hours,state|9,S|2,F", {"column": "hours"}, "state"),
        ("lo,hi,cens|1,1,2|2,2,1|3,4,3", TWO, "cens"),
        ("lo,hi,how|1,1,left|2,3,interval", TWO, "how"),
        ("lo,hi,censoring|1,1,L|2,3,I|4,4,R", TWO, "censoring"),
        ("r1,v1,r2,v2|,1,<,2|<,3,,4", {"column": "v2"}, "r2"),
        ("Pb,flag,Zn,flag|1,<,2,|3,,4,", {"column": "Pb"}, "flag"),
        ('x,flag|1,"H,U"|2,J', X, "flag"),
        ("x,flag|1,U*|2,", X, "flag"),
        ("x,flag|1,<|2,3", X, "flag"),
        ("x,VALQUAL|5,ND|2,", X, "VALQUAL"),
        ("x,a|5,U|2,J|3,B", X, "a"),
        ("x,a|5,ND|2,=", X, "a"),
        ("x,detected|1,0.0|2,1.0", X, "detected"),
        ("miles,F/S|9,S|2,F", {"column": "miles"}, "F/S"),
        ("time,delta|9,0|2,1", {"column": "time"}, "delta"),
        ("OS_MONTHS,OS_STATUS|9,0:LIVING|2,1:DECEASED", {"column": "OS_MONTHS"}, "OS_STATUS"),
        ("rPb,Pb,rZn,Zn|<,1,,2|,3,<,4", {"column": "Zn"}, "rZn"),
        ("Pb,Q,Zn,Q|1,,2,<|3,,4,", {"column": "Zn"}, "Q"),
        ("x,s|" + "1,|" * 3000 + "2,<", X, "s"),
        (PORTAL, {"column": "ResultMeasureValue", "missing": "drop"}, "ResultDetectionConditionText"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_a_column_of_flags_that_was_not_named(save, text, options, name):
    path = save(table_of(text))
    with pytest.raises(ValueError, match="`qualifier`") as caught:
        read_table(path, **options)
    assert f"column {name!r}" in str(caught.value)
    assert read_table(path, qualifier="none", **options).data.kinds().keys() <= {"exact", "interval"}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("x,sex|1,U|2,M|3,F", X),
        ("x,Cd|5,ND|2,ND", X),
        ("x,zinc|5,ND|2,1.5|3,<1", X),
        ("x,coliforms|5,Not detected|2,Detected|1,Not detected", X),
        ("x,position|1,above|2,below", X),
        ("x,status|1,Left|2,Stayed", X),
        ("x,status|1,0|2,1", X),
        ("x,hand|1,Left|2,Right|3,None", X),
        ("x,censored|1,FALSE|2,FALSE", X),
        ("x,detected|1,yes|2,yes", X),
        ("x,censored|<1,1|2,0", X),
        ("x,LOD|1,1|2,2", X),
        ("x,detection limit|1,1|2,2", X),
        ("x,flag|1,J|2,", X),
        ("x,below poverty,poverty status|1,Y,Below|2,N,Above", X),
        ("days,smoking status,D|1,0,1|2,1,0", {"column": "days"}),
        ("x,Q3|1,Under|2,Over", X),
        ("x,census|1,0|2,1", X),
        ("P,K flag,K|1,<,2|2,,3", {"column": "P"}),
        ("x,Cd flag,Cd|1,<,2|2,,3", X),
        ("x,NO3 flag,NO3 (mg/L)|1,<,2|2,,3", X),
        ("x,depth,Pb,flag,Zn,flag|1,1,1,<,2,|2,2,3,,4,<", X),
        ("pH,Result,Units|7,1,mg/L|8,2,ug/L", {"column": "pH"}),
        ("lo,hi,status|0,6,left-censored|6,9,interval-censored|9,,right-censored", TWO),
        ("lo,hi,cens|1,1,0|2,3,1|4,,1", TWO),
        ("x,State|1,ND|2,SD|3,MN", X),
        ("x,flag|1,UK|2,US", X),
        ("hours,term|1,F|2,S", {"column": "hours"}),
        ("rPb,Pb,rZn,Zn|,1,<,2|,3,,4", {"column": "Pb"}),
        ("Pb,Q,Zn,Q|1,,2,<|3,,4,", {"column": "Pb"}),
        ("x,units|1,mg/L|2,#N/A|3,Milligrams per Litre", X),
        ("x (yrs)|6 years|2", {}),
        ("x (µg/m³),dl|ND,1 ug/m3|2 ug/m3,1 ug/m3", X | {"detection_limit": "dl"}),
        ("x,size|1,S|2,M|3,L", X),
        ("x,unit|1,A|2,M|3,G", X),
        ("x,unit|1,ICU|2,MS|3,Surgery", X),
        ("x,answer|1,y/n|2,n/a", X),
        ("x,units|1,mg/L|2,ug/mL|3,MG/L|4,|5,mg L-1", X),
        ("x,units|1,mg/L|NA,ug/L", X | {"missing": "drop"}),
        ("age (L),age (U)|1,2", {"lower": "age (L)", "upper": "age (U)"}),
    ],
    ids=lambda value: str(value)[:25],
)
def test_a_file_that_only_resembles_a_trap(save, text, options):
    path = save(table_of(text))
    expected = read_table(path, qualifier="none", unit="none", **options)
    assert bounds(read_table(path, **options).data) == bounds(expected.data)


def test_a_portal_export_is_read_by_following_its_refusals(save):
    options = IN_PORTAL | {"qualifier": "ResultDetectionConditionText"}
    with pytest.raises(ValueError, match=r"'ug/l' in line 3.*`limit_unit`"):
        read_table(save(PORTAL), **options)
    table = read_table(save(PORTAL), limit_unit="DetectionQuantitationLimitMeasure/MeasureUnitCode", **options)
    assert bounds(table.data) == [(0.02, 0.02), (-INF, 0.005), (0.04, 0.04), (0.5, INF)]
    assert "1 from ug/l to mg/l" in str(table.reading)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("x,u|4.1,ug/L|<0.7,mg/L|2,mg/L", X | {"unit": "u"}, [(0.0041, 0.0041), (-INF, 0.7), (2, 2)]),
        ("x,u|1,CFU/mL|20,cfu/100 mL", X | {"unit": "u", "to_unit": "CFU/100mL"}, [(100, 100), (20, 20)]),
        ("x,u|1,ppm|20,ppb|3,ppm", X | {"unit": "u"}, [(1, 1), (0.02, 0.02), (3, 3)]),
        ("x,u|1,MBq|20,kBq|3,mBq", X | {"unit": "u", "to_unit": "Bq"}, [(1e6, 1e6), (2e4, 2e4), (0.003, 0.003)]),
        ("x,u|1,cm2|2,m²", X | {"unit": "u", "to_unit": "m2"}, [(1e-4, 1e-4), (2, 2)]),
        ("x,u|1,mg/L as N|2,ug/l as N", X | {"unit": "u"}, [(1, 1), (0.002, 0.002)]),
        ("x,units|1,mg/L|2,", X | {"to_unit": "ug/L"}, [(1000, 1000), (2000, 2000)]),
        ("x|1 mg/L|<2 mg/L", {"to_unit": "µg/L"}, [(1000, 1000), (-INF, 2000)]),
        ("x,u|1,Micrograms/cubic meter|2,mg/m3", X | {"unit": "u", "to_unit": "ug/m3"}, [(1, 1), (2000, 2000)]),
        ("x,u|1,Parts per million|2,Parts per billion", X | {"unit": "u", "to_unit": "ppb"}, [(1000, 1000), (2, 2)]),
        ("x,u|1,Mg/L|2,MG/L", X | {"unit": "u", "to_unit": "ug/L"}, [(1000, 1000), (2000, 2000)]),
        (
            "Aged under 18,18 and 19 years,20 years,21+|1,2,3,4",
            {"counts": "auto", "convention": "brackets"},
            [(-INF, 18), (18, 20), (20, 21), (21, INF)],
        ),
        ("a,1,2,50%,90%|p,1,2,2,2", {"counts": "auto", "convention": "dilution"}, [(0.5, 1), (1, 2)]),
        ("a,<5,5+,Aged over 2 (est.)|All,1,2,3", {"counts": "auto"}, [(-INF, 5), (5, INF)]),
        ("a,0,<5,5-9|p,1,2,3", {"counts": "auto"}, [(0, 0), (-INF, 5), (5, 9)]),
        ("a,0-5,0-9|p,1,|q,,2", {"counts": "auto", "missing": "drop"}, [(0, 5), (0, 9)]),
        ("a,0-5,0-9|p,1,2", {"counts": ["0-5", "0-9"]}, [(0, 5), (0, 9)]),
        ("a,<5,5+|All,3,4|p,1,2", {"counts": "auto", "by": "a"}, [(-INF, 5), (5, INF)] * 2),
        ("lo (mm),hi (cm)|5,1|20,", TWO, [(5, 10), (20, INF)]),
        ("x_mg_l,dl_ugL|ND,5|1,5", {"column": "x_mg_l", "detection_limit": "dl_ugL"}, [(-INF, 0.005), (1, 1)]),
        (
            "x,u,dl|ND,ug/L,5|1,mg/L,1|2,mg/L,1",
            X | {"unit": "u", "detection_limit": "dl"},
            [(-INF, 0.005), (1, 1), (2, 2)],
        ),
        ("x,u,g|1,mg/L,a|2,ug/L,a|3,ug/L,a|4,NTU,", X | {"unit": "u", "by": "g"}, [(1e3, 1e3), (2, 2), (3, 3), (4, 4)]),
        (
            "x|E0.03|0.5 K|0|2",
            {"flags": {"E": "=", "K": "<", 0: "ND"}, "detection_limit": 0.1},
            [(0.03, 0.03), (-INF, 0.5), (-INF, 0.1), (2, 2)],
        ),
        ("x|TNTC|2", {"flags": {"tntc": ">"}, "detection_limit": 300}, [(300, INF), (2, 2)]),
        (
            "x,q|1,1.0|2,0.0|3,true",
            X | {"qualifier": "q", "flags": {1: "<", 0: "=", "True": ">"}},
            [(-INF, 1), (2, 2), (3, INF)],
        ),
        ("x;dl|n.n.;0,1|<BG;0,3|<LQ;0,2", X | {"detection_limit": "dl"}, [(-INF, 0.1), (-INF, 0.3), (-INF, 0.2)]),
        ("x|-999.0|Can’t say|2", {"missing_values": [-999, "can't say"], "missing": "drop"}, [(2, 2)]),
        ("x|2|units|3", {"skip_lines": [3]}, [(2, 2), (3, 3)]),
        ('  a   x  | b   <1 |"c d"  2', X | {"separator": " "}, [(-INF, 1), (2, 2)]),
        ("Title|" + "# columns, x, y|# 2020, 5, 6|" * 200 + "x;y|1,5;2", X, [(1.5, 1.5)]),
        ("# note, of, several|" * 200 + "x|1", {}, [(1, 1)]),
    ],
    ids=lambda value: str(value)[:25],
)
def test_what_the_options_settle(save, text, options, expected):
    assert bounds(read_table(save(table_of(text)), **options).data) == expected


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("x,UOM|1,days|2,weeks", X, "'UOM'.*'weeks' in line 3.*metric prefix"),
        ("x,a|1,mg/L|2,ug/L", X, "'a'.*line 3.*`unit`"),
        ("x,u|1,mg/L|2,|3,ug/L", X | {"unit": "u"}, "line 3.*no unit"),
        ("x,u|1,mg/L as N|2,mg/L as NO3", X | {"unit": "u"}, "line 3.*metric prefix"),
        ("lo (days),hi (weeks)|1,2", TWO, "'weeks'.*metric prefix"),
        ("x|1", {"to_unit": "mg/L"}, "states no unit"),
        ("x,dl,u|ND,1,ug/L|1,1,ug/L|ND,1,mg/L", X | {"detection_limit": "dl", "limit_unit": "u"}, "line 3.*no unit"),
        ("x,u|1,mg/L", X | {"limit_unit": "u"}, "`detection_limit`"),
        ("x,q|1,Q", X | {"qualifier": "q"}, "line 2.*`flags`"),
        ("x,q|1,Q", X | {"qualifier": "q", "flags": {"Q": "small"}}, "`flags` gives 'Q'"),
        ("x,q|,>|1,", X | {"qualifier": "q"}, "line 2.*above a limit"),
        ("x,q|,>|,<|1,", X | {"qualifier": "q", "detection_limit": 1}, "line 2.*another limit"),
        ("lo,hi,q|6,,Left", TWO | {"qualifier": "q"}, "line 2.*contradicts"),
        ("lo,hi|1,2", TWO | {"flags": {"a": "<"}}, "`flags` does not go with"),
        ("lo,hi|2031-01-02,2031-01-05", TWO, "line 2.*is a date"),
        ("x|lost|1", {"missing_values": ["lost"]}, "line 2: 'lost'.*`missing`"),
        ("x y|1 2|3", X | {"separator": " "}, "line 3.*fewer cells"),
        ('a,b,x|p,q,1|",",2', X | {"missing": "drop"}, "line 3.*ditto"),
        ('x,a|1,p|2,"|3,"|4,q', X, "line 3.*ditto"),
        ("x|1", {"skip_lines": [0]}, "counting from 1"),
        ("a,<5,5+|p,1,2|Total,3,4|q,2,2", {"counts": "auto"}, "line 3.*summary"),
        (
            "a,<5,10-May,20+|p,1,2,3|q,1,2,3",
            {"counts": "auto"},
            "^Cannot read line 1: the header '10-May' looks like a date",
        ),
        ("a,<5,5+|p,1,|q,1,2", {"counts": "auto"}, r"line 2: a blank cell under '5\+'.*`missing`"),
        ("a,<5,5 bis 9,10+|p,1,2,3", {"counts": "auto"}, "'5 bis 9', of column 3.*`counts`"),
        ("a,<5,5-9,over 9 pr. year|p,1,2,3", {"counts": "auto"}, "'over 9 pr. year', of column 4"),
        ("a,under 5 (est.),5-9,10+|p,1,2,3", {"counts": "auto"}, "of column 2.*bracket"),
        ("a,<5,5-9,10 and above (est.)|p,1,2,3", {"counts": "auto"}, "of column 4.*bracket"),
        ("a,<18,18-64,65+,18+|p,1,2,3,5", {"counts": "auto"}, r"Line 2.*'18-64' and under '18\+'.*`counts`"),
        ("a,0-9,10+,0-9,10+|p,1,3,25,75", {"counts": "auto"}, "Line 2.*counted twice"),
        ("a,2019,0-9,10+|p,4,1,3", {"counts": "auto"}, "'2019'.*counted twice"),
        ("a,b,<5,5+|p,Total,3,3|p,F,1,1|q,Total,3,3|q,F,1,1", {"counts": "auto"}, "line 2.*summary.*`by`"),
        ("a,<5,5+|All areas,3,4|p,1,2|q,2,2", {"counts": "auto"}, "line 2.*summary"),
        ("x|18 and 25|1.5 or 2.5", {}, "2 values"),
        ("x,u|1,Mg/ha|2,kg/ha", X | {"unit": "u"}, "'kg/ha' in line 3"),
        ("x,u|1,ML/day|2,kL/day", X | {"unit": "u"}, "'kL/day' in line 3"),
        ("x,units|1,Milligrams per Liter|2,Micrograms per Liter", X, "line 3.*`unit`"),
        ("age (years)|6 months|2", {}, "'month', and the header 'years'"),
        ("x,u|1 mg/L,ug/L", X | {"unit": "u"}, "'mg/l', and the column 'u' 'ug/L'"),
        ('# wells,"deep|a,x|p,1', X, "line 1.*quote.*`skip_lines`"),
        ("x,q|inf,<", X | {"qualifier": "q"}, "line 2.*no finite value"),
        ("x,unit,LOD,unit|1,mg/L,1,ug/L|ND,mg/L,1,ug/L", X | {"detection_limit": "LOD"}, "line 3.*`limit_unit`"),
        (
            "DL Units,x,units,limit|ug/L,ND,mg/L,1|,1,mg/L,",
            X | {"detection_limit": "limit"},
            "'DL Units'.*`limit_unit`",
        ),
        (",low,high|p,1,2|q,3,4", {"counts": "auto"}, "No header is a bracket.*line 1"),
        ("a,b|p,1", {"counts": "auto"}, "No header is a bracket"),
        ("a,b|p,1", {"counts": "b"}, "`weights`"),
        ("drug,unit,1,2|p,mg/L,1,2|q,mm,1,2", {"counts": "auto"}, "'unit'.*`by`"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_refusals(save, text, options, message):
    with pytest.raises(ValueError, match=message):
        read_table(save(table_of(text)), **options)


def test_a_wide_table_under_titles_with_decimal_commas(save):
    text = "MIC, 2031|Drug;mg/L;;;Sum|Drug;≤0,03;0,06;>0,06;n|a;1;;3;4|b;4;5;6;15"
    data, others = table = read_table(save(table_of(text)), counts="auto", convention="dilution", missing="drop")
    assert bounds(data[2:]) == [(-INF, 2**-5), (2**-5, 2**-4), (2**-4, INF)]
    assert data.weights.tolist() == [1, 3, 4, 5, 6]
    assert others.reset_index().to_dict("list") == {
        "line": [4, 4, 5, 5, 5],
        "Drug": list("aabbb"),
        "n": [4, 4, 15, 15, 15],
    }
    assert (table.reading.dropped, table.reading.columns) == ((), ("≤0,03", "0,06", ">0,06"))
    assert "1 of the counts" in str(table.reading)
    assert read_table(save("<5,5+,a,b,c,d\n1,2,3,4,5,6\n"), counts="auto").data.nobs == 3
    assert read_table(save("1,2,4\n5,6,7\n"), counts=[1, 2, 4]).data.nobs == 18


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_a_wide_encoding_with_no_known_mark_must_be_named(save, encoding):
    path = save("x\n15\n".encode(encoding))
    with pytest.raises(ValueError, match="`encoding`"):
        read_table(path)
    assert bounds(read_table(path, encoding=encoding).data) == [(15, 15)]


def test_two_encodings_in_one_file_are_refused(save):
    with pytest.raises(ValueError, match=r"line 3.*`encoding`"):
        read_table(save("a,x\nKöln,1\n".encode() + "Köln,2\n".encode("cp1252")), column="x")


def test_commas_in_every_name_and_number_do_not_separate(save):
    assert bounds(read_table(save("Pb, total;Zn, total\n1,5;2,5\n3,5;4,5\n"), column="Pb, total").data)[0] == (1.5, 1.5)


def test_the_two_ways_of_splitting_agree():
    rng, compared = np.random.default_rng(0), 0
    pieces = [*'aa11 """\t\'\\,', '""', '"a"', '"a,b"', "é"]
    for _ in range(4000):
        cells = ["".join(rng.choice(pieces, rng.integers(3))) for _ in range(4)]
        end = rng.choice(["\n", "\r\n", "\r", "\n\n"])
        content = "x,y\n{},{}{end}{},{}{last}".format(*cells, end=end, last=rng.choice(["", end])).encode()
        if fast := _split_regular(content, ",", 2, 1):
            (ours, lines), (theirs, their_lines) = fast, _split_any(content, ",", 2, 1)
            assert [[cell.strip() for cell in column.to_pylist()] for column in ours] == [
                [cell.strip() for cell in column.to_pylist()] for column in theirs
            ], content
            assert lines.tolist() == their_lines.tolist(), content
            compared += 1
    assert compared > 1000
