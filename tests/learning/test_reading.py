import csv
import datetime
import gzip
import io
import math
import unicodedata
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from bnedit import FileError, Network, Node, load, read_cases
from bnedit.learning import DataWarning, learn_structure
from bnedit.learning.sheets import blocks, delimited, hashing, read_sheet
from tests.support.cases import columns_of
from tests.support.shared import SHARED, needs_shared

pytestmark = pytest.mark.filterwarnings("ignore::bnedit.learning.DataWarning")

NET = Network(
    [
        Node("smoker", title="Smokes daily"),
        Node("Income", ["low", "middle", "high"], bounds=[0, 1000, 30000, math.inf]),
        Node("Région", ["Nord", "Süd", "Est, haut"]),
    ]
)
CLEAN = 'smoker,Income,Région\nyes,1234.5,Nord\nno,,Süd\nno,987.75,Nord\nyes,45000.5,"Est, haut"\n'
MEANT = {
    "smoker": ["yes", "no", "no", "yes"],
    "Income": ["middle", None, "low", "high"],
    "Région": ["Nord", "Süd", "Nord", "Est, haut"],
}


def separated_by(mark):
    return CLEAN.replace(",", mark).replace(f"Est{mark}", "Est,")


SPELLINGS = {
    "clean": CLEAN,
    "semicolons": separated_by(";"),
    "tabs": separated_by("\t"),
    "bars": separated_by("|"),
    "aligned": separated_by("   ").replace("no      ", "no * "),
    "space after separator": separated_by(", "),
    "spaces around separator": separated_by(" ; "),
    "decimal commas": separated_by(";").replace(".", ","),
    "thousands points": separated_by(";").replace(".", ",").replace("1234", "1.234"),
    "thousands spaces": separated_by(";").replace(".", ",").replace("45000", "45\u00a0000"),
    "thousands commas": CLEAN.replace("1234.5", '"$1,234.5"'),
    "exponent": CLEAN.replace("1234.5", "1.2345E+3"),
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": separated_by("\t").encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "separate accents": unicodedata.normalize("NFD", CLEAN),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "Survey of 2024, final,,\n\n" + CLEAN,
    "metadata": "Exported,2024-01-01\nBy,someone\n\n" + CLEAN,
    "sep line": "sep=;\n" + separated_by(";"),
    "group headings": "Habits,Money,\n" + CLEAN,
    "units": CLEAN.replace("Région\n", "Région\n,euros,\n"),
    "empty rows": CLEAN.replace("Süd\n", "Süd\n\n,,\n  \n") + ",,\n\n",
    "totals": CLEAN + "Total,47222.75,\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": CLEAN.replace("\n", ",\n").replace(",\n", "\n", 1),
    "capitals": CLEAN.upper(),
    "titles": CLEAN.replace("smoker", " smokes_Daily "),
    "marks": CLEAN.replace(",,", ",NA,"),
    "inch marks elsewhere": CLEAN.replace("\n", ',5" nail\n'),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, spelling):
    assert columns_of(read(SPELLINGS[spelling], NET)) == MEANT


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_table_is_found_without_a_network_too(file, spelling):
    sheet = read_sheet(file(SPELLINGS[spelling]))
    assert len(sheet) == 4
    assert sheet.headings[1].strip().lower() == "income"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("size", [7, 64, 333])
def test_where_blocks_end_makes_no_difference(file, monkeypatch, size, line_end):
    rows = [f'yes,{n * 40}.5,Süd,"a ""note""\nof, {n} lines"\n\n' for n in range(30)]
    path = file(("smoker,Income,Région,Note\n" + "".join(rows)).replace("\n", line_end))
    whole = read_sheet(path, NET)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", size)
    monkeypatch.setattr(delimited, "_HEAD_BYTES", 100)
    cut = read_sheet(path, NET)
    assert cut.rows.tolist() == whole.rows.tolist() == [*range(2, 62, 2)]
    for ours, theirs in zip(cut.columns, whole.columns, strict=True):
        assert [ours[row] for row in range(30)] == [theirs[row] for row in range(30)]
    assert cut.columns[3][7] == 'a "note"\nof, 7 lines'
    assert cut.notices == ("Skipped 30 empty rows.",)


def test_all_that_is_left_out_is_named(read):
    with pytest.warns(DataWarning) as caught:
        read("A title\nsmoker,Colour,Income\nyes,red,1\n,,\nno,blue\nTotal,,1\n", NET)
    assert [str(warning.message) for warning in caught] == [
        "The headings are in row 2; skipped 1 row above.",
        "1 row ended early, first row 5; the cells that are not there count as missing.",
        "Skipped row 6, which has totals.",
        "Skipped 1 empty row.",
        "No node has the name of 1 column: 'Colour'.",
    ]


def test_marks_are_missing_unless_they_are_states(read):
    net = Network([Node("A", ["NA", "?", "None", "true"]), Node("B", ["None", "true"])])
    cases = read("A,B\nNA,NA\n?,?\n*,*\n,None\nNone,TRUE\n", net)
    assert columns_of(cases) == {
        "A": ["NA", "?", None, None, "None"],
        "B": [None, None, None, "None", "true"],
    }


def test_states_match_by_the_titles_that_netica_gave_them(read):
    node = Node("X", ["lo", "hi"], extras={"netica.state.titles.hi": "Very high"})
    assert columns_of(read("X\nvery high\nlo\n Na\n", Network([node]))) == {"X": ["hi", "lo", None]}


def test_case_is_forgiven_only_where_it_cannot_mislead(read):
    net = Network([Node("Gene", ["Aa", "AA", "aa"])])
    assert columns_of(read("gene\nAa\n AA \naa\n", net)) == {"Gene": ["Aa", "AA", "aa"]}
    with pytest.raises(FileError, match="Row 2, column 'gene': 'aA' is not a state"):
        read("gene\naA\n", net)


def test_an_empty_quoted_cell_between_spaces_is_missing(read):
    cases = read('smoker  Income Région\nyes "" Nord\nno 5 ""\n', NET)
    assert columns_of(cases)["Income"] == [None, "low"]


def test_a_heading_with_spaces_is_not_split_to_find_a_node(read):
    cases = read("smoker status\tIncome\nformer\t5\nnever\t2000\n", NET)
    assert columns_of(cases) == {"Income": ["low", "middle"]}


def test_unknown_values_are_reported_and_can_be_mapped(read):
    text = "smoker,Income\nyes,5\n\nyse,-1\nyse,7\n"
    with pytest.raises(FileError) as caught:
        read(text, NET)
    message = str(caught.value)
    assert "cases.csv" in message and "Did you mean 'yes'?" in message
    assert "Row 4 (and 1 more row), column 'smoker': 'yse'" in message
    assert "Row 4, column 'Income': '-1' is outside Income" in message
    mapped = read(text, NET, values={"smoker": {"yse": "yes"}, "Income": {"-1": None}})
    assert columns_of(mapped) == {"smoker": ["yes"] * 3, "Income": ["low", None, "low"]}
    with pytest.warns(DataWarning) as notes:
        assert columns_of(read(text, NET, unknown="missing"))["smoker"] == ["yes", None, None]
    assert "3 unknown values" in str(notes[-1].message)


def test_columns_and_weights_can_be_chosen(read):
    cases = read("S,smoker,n\nyes,no,2.5\nno,no,0\n", NET, columns={"s": "smoker"}, weight="N")
    assert columns_of(cases) == {"smoker": ["yes", "no"]}
    assert cases.weights.tolist() == [2.5, 0]


def test_numbers_fall_where_the_node_puts_them(read):
    node = Node("X", list("abcde"), bounds=[-math.inf, -1, 0, 0, 2.5, 10])
    numbers = [-1e9, -1, -0.5, 0, 1e-9, 2.5, 10, -math.inf]
    cases = read("X\n" + "\n".join(map(str, numbers)), Network([node]))
    assert columns_of(cases)["X"] == [node.state_of(number) for number in numbers]


def test_a_number_is_not_taken_for_a_state_that_is_called_like_it(read):
    net = Network([Node("Age", ["1", "2"], bounds=[0, 18, 120])])
    assert columns_of(read("Age\n2\n40\n1\n", net))["Age"] == ["1", "2", "1"]
    assert columns_of(read("Age\n2\n1\n", net))["Age"] == ["2", "1"]


def test_percentages_follow_the_scale_of_the_node(read):
    net = Network(
        [Node("A", ["l", "h"], bounds=[0, 0.07, 1]), Node("B", ["l", "h"], bounds=[0, 7, 100])]
    )
    assert columns_of(read("A,B\n6%,6%\n7%,7 %\n", net)) == {"A": ["l", "h"], "B": ["l", "h"]}


@pytest.mark.parametrize(
    ("text", "mark"), [('smoker,Income\nno,"1,234"\n', "."), ("smoker;Income\nno;1.234\n", ",")]
)
def test_thousands_or_decimals_is_never_guessed(read, text, mark):
    with pytest.raises(FileError, match=r"Row 2, column 'Income'.*thousands or decimals"):
        read(text, NET)
    assert columns_of(read(text, NET, decimal=mark))["Income"] == ["middle"]


def test_another_column_can_show_the_decimal_mark(read):
    assert columns_of(read("Income;Other\n1.234;2,5\n", NET))["Income"] == ["middle"]
    assert columns_of(read("Income;Other\n1.234;2.5\n", NET))["Income"] == ["low"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "The file is empty"),
        ("a,b\n1,2\n", "No column has the name or title of a node"),
        ("smoker,Income\nyes,1\nno,1,5\n", "Row 3 has 3 cells under 2 headings"),
        ('smoker,Income\nyes,1\n"no,2\nyes,3\n', "Row 3 opens a quotation mark"),
        ("smoker Income\nyes 1\nno\nno 2\n", r"Row 3 has 1 cell.*Write \*"),
        ("smoker,smoker\nyes,no\n", "both stand for smoker"),
        ("smoker,NumCases\nyes,-1\n", "Row 2, column 'NumCases'"),
        (bytes(range(256)) * 40, "."),
        (b"PK\x03\x04 cut short", "workbook cannot be read"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged or cut short"),
        ("smoker" + ",x" * 30_000 + "\n", "30,001 columns; the limit"),
    ],
    ids=range(11),
)
def test_bad_files_are_refused_with_their_cause(read, content, cause):
    with pytest.raises(FileError, match=rf"cases\.csv: .*{cause}"):
        read(content, NET)


def test_what_is_no_file_is_refused(tmp_path):
    for source, cause in ((tmp_path, "folder"), (tmp_path / "x", "no such file"), ([1], "a list")):
        with pytest.raises(FileError, match=cause):
            read_cases(source, NET)


def test_a_workbook_is_searched_for_the_table(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        book.add_worksheet("Empty")
        book.add_worksheet("Notes").write_column(0, 0, [f"note {n}" for n in range(99)])
        sheet = book.add_worksheet("Data")
        sheet.write(1, 1, "A title")
        for index, row in enumerate(
            [["Flag", "Level", "Income"], [True, 1, 1234.5], [], [False, 2, "?"]]
        ):
            sheet.write_row(index + 3, 1, row)
    net = NET.with_nodes(Node("Flag", ["true", "false"]), Node("Level", ["1", "2"]))
    assert columns_of(read_cases(path, net)) == {
        "Flag": ["true", "false"],
        "Level": ["1", "2"],
        "Income": ["middle", None],
    }
    assert read_sheet(path, net).rows.tolist() == [5, 7]
    with pytest.raises(FileError, match="Did you mean 'Data'"):
        read_cases(path, net, sheet="data")


def test_a_workbook_with_a_stray_far_cell_is_refused_before_it_fills_memory(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "smoker")
        sheet.write("XFD1048576", "x")
    with pytest.raises(FileError, match="XFD1048576; the limit"):
        read_cases(path, NET)


def test_a_zip_that_is_no_workbook_is_refused(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "cases.zip", "w") as archive:
        archive.writestr("cases.csv", CLEAN)
    with pytest.raises(FileError, match="workbook cannot be read"):
        read_cases(path, NET)


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_frames_keep_every_row_whatever_their_types(kind):
    net = NET.with_nodes(Node("Flag", ["True", "False"]), Node("Level", ["0", "1"]))
    frame = kind(
        {
            "smoker": ["yes", None, "no"],
            "Income": [5.0, np.nan, 1e6],
            "Flag": [True, None, False],
            "Level": [1, None, 0],
            "Tags": [["a"], None, []],
        }
    )
    assert columns_of(read_cases(frame, net)) == {
        "smoker": ["yes", None, "no"],
        "Income": ["low", None, "high"],
        "Flag": ["True", None, "False"],
        "Level": ["1", None, "0"],
    }


def test_unused_categories_of_a_frame_are_no_unknown_values():
    for frame in (
        pd.DataFrame({"smoker": pd.Categorical(["no"], ["perhaps", "no"])}),
        pl.DataFrame({"smoker": pl.Series(["no"], dtype=pl.Enum(["perhaps", "no"]))}),
    ):
        assert columns_of(read_cases(frame, NET)) == {"smoker": ["no"]}


def test_netica_comments_and_padding(file):
    text = (
        "// ~->[CASE-1]->~\n\nIDnum\tNumCases\tsmoker\n1\t\t3\tyes // sure\n// gone\n2\t1.5\t\t*\n"
    )
    cases = read_cases(file(text, "cases.cas"), NET)
    assert columns_of(cases) == {"smoker": ["yes", None]}
    assert cases.weights.tolist() == [3, 1.5]


@needs_shared
@pytest.mark.filterwarnings("ignore::bnedit.formats.FormatWarning")
@pytest.mark.parametrize(
    ("cases", "network", "rows", "total", "columns"),
    [
        ("breast_cancer.cas", "dne/breast_cancer_levels.dne", 699, 699, 10),
        ("chest_clinic.cas", "dne/chest_clinic_functable.dne", 200, 200, 8),
        ("learn_latent.cas", "dne/learn_latent.dne", 8, 100_000, 3),
        ("noisymax_cancer_strengths.txt", "xdsl/noisymax_cancer_strengths.xdsl", 5000, 5000, 5),
        ("vehicles.cas", "dne/vehicles_findings.dne", 100, 100, 7),
    ],
)
def test_files_that_other_programs_wrote(cases, network, rows, total, columns):
    found = read_cases(SHARED / "corpus/cases" / cases, load(SHARED / "corpus" / network))
    assert (len(found), found.weights.sum(), len(found.codes)) == (rows, total, columns)


@pytest.mark.parametrize("kinds", [1, 3, 9, 40, 5000])
def test_texts_that_first_occur_late_keep_their_cells(file, kinds):
    rng = np.random.default_rng(kinds)
    cells = [f"t{n}" for n in rng.integers(kinds, size=900)] + [""] * 250 + ["u"] * 250
    cells += [f"t{n}" for n in rng.integers(2 * kinds + 300, size=900)]
    text = "a,b\n" + "".join(f"{cell},x\n" for cell in cells)
    for source in (file(text), pl.DataFrame({"a": [cell or None for cell in cells]})):
        column = read_sheet(source).columns[0]
        assert column.texts[column.codes].tolist() == cells
        assert len(column.texts) == len({*cells})


@pytest.mark.parametrize("error", ["#DIV/0!", "#WERT!", "#NAME?", "#NV", "Err:502"])
def test_a_failed_formula_is_missing_in_a_text_file_as_in_a_workbook(read, error):
    assert columns_of(read(CLEAN.replace("no,,", f"no,{error},"), NET)) == MEANT


@pytest.mark.parametrize("mark", [" ", ",", "\t"])
def test_row_names_written_by_r_have_no_heading(read, mark):
    text = '"smoker" "Income"\n"1" "yes" 5\n"2" "no" NA\n'.replace(" ", mark)
    assert columns_of(read(text, NET)) == {"smoker": ["yes", "no"], "Income": ["low", None]}


def test_an_empty_first_column_hides_neither_a_repeated_nor_a_blank_heading(read, file):
    with pytest.raises(FileError, match="both stand for smoker"):
        read(",smoker,smoker\n,yes,no\n,no,yes\n", NET)
    assert list(learn_structure(file(",a,,b\n" + ",x,p,u\n,y,q,v\n" * 5))) == ["a", "b"]


def test_a_computed_number_in_a_workbook_is_what_the_spreadsheet_shows(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "x")
        sheet.write_formula(1, 0, "=0.7+0.1", None, 0.7 + 0.1)
    net = Network([Node("x", ["below", "from"], bounds=[0, 0.8, 1])])
    assert columns_of(read_cases(path, net)) == {"x": ["from"]}


@pytest.mark.parametrize("cell", ["{yes, no}", "{yes 0.8, no 0.2}", "~{no}", "[0, 10]", "5+-2"])
def test_an_uncertain_netica_finding_is_named_as_such(file, cell):
    path = file(f"IDnum smoker Région\n1 {cell} Nord\n2 {{no}} Süd\n", "cases.cas")
    with pytest.raises(FileError, match=r"Row 2, column 'smoker'.* is an uncertain finding"):
        read_cases(path, NET)
    cases = read_cases(path, NET, unknown="missing")
    assert columns_of(cases) == {"smoker": [None, "no"], "Région": ["Nord", "Süd"]}


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_days_and_bytes_in_a_frame_read_as_they_would_in_a_file(make):
    net = Network([Node("day", ["2024-01-01", "2024-01-02 08:30:00"]), Node("smoker")])
    days = [datetime.datetime(2024, 1, 1), datetime.datetime(2024, 1, 2, 8, 30), None]
    cases = read_cases(make({"day": days, "smoker": [b"yes", None, b"no"]}), net)
    assert columns_of(cases) == {"day": [*net["day"].states, None], "smoker": ["yes", None, "no"]}


def test_a_named_index_is_a_column_and_a_series_is_refused():
    counts = pd.DataFrame({"smoker": ["no", "no", "yes"]}).value_counts()
    cases = read_cases(counts.to_frame(), NET, weight="count")
    assert columns_of(cases) == {"smoker": ["no", "yes"]} and cases.weights.tolist() == [2, 1]
    with pytest.raises(FileError, match="not a Series"):
        read_cases(counts, NET)


def test_a_network_learned_from_repeated_headings_reads_its_own_file(file):
    path = file("a,a\n" + "x,p\ny,q\n" * 2)
    found = columns_of(read_cases(path, learn_structure(path)))
    assert found == {"a": ["x", "y"] * 2, "a (column 2)": ["p", "q"] * 2}


@pytest.mark.parametrize("size", [9, 2**23])
def test_netica_state_numbers_identifiers_and_long_comments(file, monkeypatch, size):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", size)
    net = Network([Node("Age in years", ["<70", "≥70"], bounds=[0, 70, 120]), Node("smoker")])
    text = "/* one\ntwo // */\nAge_in_years smoker\nge_70 #1 /* a\nb\nc */\n#0 #0\n"
    sheet = read_sheet(file(text, "cases.cas"), net)
    assert sheet.rows.tolist() == [4, 7]
    found = columns_of(read_cases(sheet, net))
    assert found == {"Age in years": ["≥70", "<70"], "smoker": ["no", "yes"]}
    with pytest.raises(FileError, match="does not close"):
        read_cases(file("smoker\nyes /* and\nno\n", "cases.cas"), net)


@pytest.mark.parametrize("seed", range(12))
def test_hashed_cells_are_those_that_the_csv_module_reads(file, monkeypatch, seed):
    monkeypatch.setattr(hashing, "_BYTES_AT_A_TIME", 700)
    rng = np.random.default_rng(seed)
    letters = [*"aé ", *(',"\n' if seed % 4 == 3 else "")]

    def column(kinds, longest):
        texts = [
            "x" * 7 + "".join(rng.choice(letters, rng.integers(longest))) for _ in range(kinds)
        ]
        return rng.choice([text[rng.choice([0, 7]) :] for text in texts], 300).tolist()

    columns = [
        ["k"] * 300,
        column(3, 4),
        column(20, 30),
        column(9, 9),
        column(*rng.choice([5, 60, 400], 2)),
    ]
    text = io.StringIO()
    quoting = csv.QUOTE_ALL if seed % 2 else csv.QUOTE_MINIMAL
    csv.writer(text, quoting=quoting).writerows([[*"ABCDE"], *zip(*columns, strict=True)])
    found = read_sheet(file(text.getvalue())).columns
    assert [[each[row] for row in range(300)] for each in found] == columns
    assert {len(each.codes) for each in found} == {300}
