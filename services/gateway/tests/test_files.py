"""Files as people save them give the rows of a clean one, or a message that names the cause."""

import gzip
import io
import tempfile
from datetime import UTC, datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexicast_gateway.classes.lists import read_class_list
from lexicast_gateway.imports import cells
from lexicast_gateway.imports.event_rows import event_rows, row_of
from lexicast_gateway.imports.kinds import KINDS
from lexicast_gateway.imports.rows import BadRows, RowReader
from lexicast_gateway.imports.sheets import open_sheet
from lexicast_gateway.imports.spill import SortedSpill
from lexicast_shared.errors import Invalid

MOMENT = datetime(2026, 3, 14, 9, 30, tzinfo=UTC)
CLEAN = "learner,question,score,time\nZoë,12,0.5,2026-03-14T09:30:00Z\n"


def read(content, kind="answers"):
    bad, file = BadRows(), io.BytesIO(content.encode() if isinstance(content, str) else content)
    with open_sheet(file, KINDS[kind].required) as sheet:
        rows = [row for _, row in RowReader(sheet, KINDS[kind], None, bad)]
    if bad.count:
        raise Invalid.listing(bad.listed)
    return rows


CELLS = st.sampled_from(
    [
        *(
            "",
            " ",
            "1",
            " 0,5 ",
            "50%",
            "7",
            "nan",
            "Zoe\u0308",
            "#N/A",
            "a\tb",
            "Clicked",
            "0:01:30",
        ),
        *("2026-03-14T09:30:00+08:00", "14 March 2026", "1970-01-01", "2999-01-01"),
    ]
)
SOUND = {
    "learner,question,score,time": ["a", "q", "1", "2026-03-14"],
    "learner,resource,time,action,duration,": ["a", "r", "2026-03-14", "view", "5", ""],
}


@given(st.lists(st.tuples(st.integers(0, 6), CELLS), max_size=3), st.sampled_from(list(SOUND)))
@settings(max_examples=300)
def test_reading_by_column_gives_what_reading_by_row_gives(changes, header):
    kind, sound = KINDS["answers" if "score" in header else "views"], SOUND[header]
    lines = [[*sound[:at], cell, *sound[at + 1 :]] for at, cell in changes]
    content = "\n".join([header, *(",".join(f'"{cell}"' for cell in line) for line in lines)])

    def outcome(rows_of):
        with open_sheet(io.BytesIO(content.encode()), kind.required) as sheet:
            return list(rows_of(RowReader(sheet, kind, "day-first", bad := BadRows()))), bad.listed

    by_row = outcome(lambda reader: (row_of(event) for _, event in reader))
    assert outcome(lambda reader: event_rows(reader, kind)) == by_row


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


TABLE = [["Learner", "Question", "Score", "Time"], ["Zoë", 12.0, 0.5, MOMENT.replace(tzinfo=None)]]
SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "semicolons and a decimal comma": CLEAN.replace(",", ";").replace("0.5", "0,5"),
    "tabs": CLEAN.replace(",", "\t"),
    "title and empty rows": "Results, term 2\n\n" + CLEAN.replace("\n", "\n,,,\n  \n"),
    "spaced capitals": CLEAN.replace("learner,question", ' LEARNER , "Question"'),
    "separate accents": CLEAN.replace("ë", "e\u0308"),
    "percentage": CLEAN.replace("0.5", "50%"),
    "gzip": gzip.compress(CLEAN.encode()),
    "xlsx": workbook([["Notes"]], [["Term 2"], [], *TABLE]),
}


@pytest.mark.parametrize("form", SAVED)
def test_each_way_of_saving_gives_the_same_row(form):
    [row] = read(SAVED[form])
    assert (row.learner, row.question, row.score, row.time) == ("Zoë", "12", 0.5, MOMENT)


BROKEN = {
    "the file is empty": "",
    r"column\(s\) score": "learner,question\na,b\n",
    "column score twice": "learner,question,score,Score\n",
    "line 2: is not UTF-8": CLEAN.encode("cp1252"),
    "line 3: has more cells": CLEAN + "a,b,0,5,2026-01-01\n",
    "line 3: has a quotation mark": CLEAN + '"a,b,1,\nc,d,1,\n',
    "line 3, column question: is empty": CLEAN + "Total,,0.5,\n",
    "line 5, column score: .*less than or equal to 1": CLEAN + 'a,b,1,"\n"\na,b,78,\n',
    "line 3: is longer than": CLEAN + "x" * 2_000_000,
    "column learner: holds the spreadsheet error": CLEAN.replace("Zoë", "#N/A"),
    "cut short": gzip.compress(CLEAN.encode())[:-12],
    "not a readable xlsx": SAVED["xlsx"][:500],
    "one at a time": workbook(TABLE, TABLE),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_file_names_the_cause(cause):
    with pytest.raises(Invalid, match=cause):
        read(BROKEN[cause])


def test_what_a_spreadsheet_did_to_a_cell_is_not_misread():
    book = openpyxl.load_workbook(
        io.BytesIO(workbook([["learner", "exam", "score"], ["a", "e", 0.85]]))
    )
    book.worksheets[1]["C2"].number_format = "0%"
    book.save(file := io.BytesIO())
    with pytest.raises(Invalid, match="'85%' is not a number"):
        read(file.getvalue(), "exams")
    with pytest.raises(Invalid, match="column answer: was turned into a date"):
        read(workbook([["id", "type", "answer"], ["q", "t", MOMENT.date()]]), "questions")


def test_options_may_have_a_column_each():
    (question,) = read("id,type,B,A,C,answer\nq,t,went; left,go,,B\n", "questions")
    assert (question.options, question.answer) == (["go", "went; left"], ["went; left"])
    with pytest.raises(Invalid, match="would shift the letters"):
        read("id,type,option_1,option_2,option_3,answer\nq,t,go,,went,B\n", "questions")
    with pytest.raises(Invalid, match="the columns a, c look like options"):
        read("id,type,A,C,answer\nq,t,go,went,B\n", "questions")


def test_gaps_are_written_in_one_cell():
    cloze, bank, matching = read(
        "id,type,kind,prompt,options,gaps,shuffle,marks\n"
        "1,t,,She [[1]] [[2]] ill.,,has|'s; *been|being,,\n"
        "2,t,Word bank,[[1]] or [[2]],to;be;not,be; C,TRUE,2.5\n"
        "3,t,,Match.,猫;狗,cat -> 猫; dog -> B,no,\n",
        "questions",
    )
    assert [(gap.options, gap.answer) for gap in cloze.gaps] == [
        ([], ["has", "'s"]),
        (["been", "being"], ["been"]),
    ]
    assert [gap.answer for gap in bank.gaps] == [["be"], ["not"]]
    assert (bank.kind, bank.shuffle, bank.marks) == ("word_bank", True, 2.5)
    assert [(gap.label, gap.answer) for gap in matching.gaps] == [("cat", ["猫"]), ("dog", ["狗"])]


def test_a_question_is_keyed_by_text_or_letter():
    header = "id,type,Knowledge points,options,answer\n"
    by_letter, by_text = read(header + "1,t,a; b;a,the;a;an,A\n2,t,,the;a;an,a\n", "questions")
    assert (by_letter.answer, by_text.answer) == (["the"], ["a"])
    assert by_letter.knowledge_points == ["a", "b"]
    with pytest.raises(Invalid, match="line 2: the answer 'some' is not one of the options"):
        read(header + "1,t,,the;a;an,some\n", "questions")


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("2026-03-14 17:30+0800", None),
        ("2026/3/14 9:30", None),
        ("2026年3月14日 09:30", None),
        ("14 March 2026, 9:30 AM", None),
        ("Sat, 14 Mar 2026 17:30:00 GMT+8", None),
        ("14.03.2026 09:30", "day-first"),
        ("3/14/26 9:30", "month-first"),
        ("1773480600", None),
        ("1773480600000", None),
    ],
)
def test_spellings_of_one_moment(text, order):
    moment = cells.moment(text, order)
    assert moment.replace(tzinfo=moment.tzinfo or UTC) == MOMENT


@pytest.mark.parametrize("text", ["09:30", "March 2026", "46095", "soon", "14 March 2026 9:30 CST"])
def test_half_a_date_is_refused(text):
    with pytest.raises(ValueError, match=r"date|zone"):
        cells.moment(text, None)


def test_a_date_that_lost_its_format_is_named():
    with pytest.raises(ValueError, match="a spreadsheet's number for a day"):
        cells.moment("46095.3958333333", None)


def test_the_order_of_day_and_month_is_never_guessed():
    with pytest.raises(cells.DateOrderNeeded):
        cells.moment("01/02/2026", None)
    assert cells.date_order(["01/02/2026", "26/03/14"]) is None
    assert cells.date_order(["01/02/2026", "13/02/2026"]) == "day-first"
    with pytest.raises(ValueError, match="not day-first"):
        cells.moment("02/13/2026", "day-first")


def test_an_ambiguous_number_is_refused():
    assert [cells.number(each) for each in ("0,125", "12,5", "1,234,567")] == [0.125, 12.5, 1234567]
    assert {cells.number(each) for each in ("1,012.5", "1.012,5", "1\xa0012,5")} == {1012.5}
    with pytest.raises(ValueError, match=r"1234 or 1\.234"):
        cells.number("1,234")


def test_a_point_that_may_mark_thousands_is_refused_beside_a_decimal_comma():
    def scores(*written):
        rows = "".join(f"ana;final;{each}\n" for each in written)
        return [row.score for row in read("learner;exam;score\n" + rows, "exams")]

    assert scores("1.200", "425.5") == [1.2, 425.5]
    assert scores("425,5", "12.5", "1200") == [425.5, 12.5, 1200]
    for written in (("1.200", "425,5"), ("425,5", "1.200"), ("12.000", "1.500.000")):
        with pytest.raises(Invalid, match="the column score has both"):
            scores(*written)


def test_a_rule_under_a_class_lists_header_is_no_learner():
    with pytest.raises(Invalid, match=r"line 2.*no letter or digit"):
        read_class_list(io.BytesIO("id,name\n---,---\n7,王小明\n".encode()))


@given(st.lists(st.lists(st.tuples(st.text(max_size=3), st.integers(0, 99))), max_size=5))
def test_a_spill_sorts(runs):
    with tempfile.TemporaryFile() as scratch:
        spill = SortedSpill(scratch)
        for run in runs:
            spill.add_run(list(run))
        assert list(map(tuple, spill.merged())) == sorted(row for run in runs for row in run)
