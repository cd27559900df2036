"""GIFT, Aiken and Moodle XML: what is read, what is reported, and what survives an export."""

import io
import time
import unicodedata
import zipfile
from base64 import b64encode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexicast_gateway.formats.aiken import read_aiken
from lexicast_gateway.formats.gift.reading import read_gift
from lexicast_gateway.formats.gift.writing import write_gift
from lexicast_gateway.formats.moodle.reading import read_moodle_xml
from lexicast_gateway.formats.moodle.writing import write_moodle_xml
from lexicast_gateway.formats.qti.writing import write_qti
from lexicast_shared.errors import Invalid, TooLarge
from lexicast_shared.schemas.media import MediaFile
from lexicast_shared.schemas.questions import Question
from lexicast_shared.schemas.sheets import Sheet, SheetSection
from tests.support.questions import questions

PICTURE = MediaFile.of(b"\x89PNG a picture")
STORY = "The ferry left the harbour before dawn. " * 12
FORMATS = pytest.mark.parametrize(
    ("write", "read"),
    [
        (write_gift, lambda content: read_gift(content.decode())),
        (write_moodle_xml, read_moodle_xml),
    ],
    ids=["gift", "xml"],
)


def good(bank):
    assert bank.bad.listed == []
    return [question for _, question in bank.questions]


def assert_has(question, **expected):
    assert question.model_dump(include=set(expected), exclude_defaults=True) == expected


def warns(bank, words):
    return any(words in warning for warning in bank.warnings)


def xml(type, text, more="", files=""):
    return read_moodle_xml(
        f"""<quiz>\n<question type="{type}"><name><text>N</text></name>
        <questiontext format="html"><text><![CDATA[{text}]]></text>{files}</questiontext>
        {more}</question></quiz>""".encode()
    )


def answers(*weighted):
    return "".join(f'<answer fraction="{w}"><text>{text}</text></answer>' for text, w in weighted)


def choices(tag, *grouped):
    return "".join(f"<{tag}><text>{text}</text><group>{g}</group></{tag}>" for text, g in grouped)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I {~go~=went} home.", {"prompt": "I ___ home.", "answer": ["went"], "shuffle": True}),
        ("Say: 1+1 = ? {=2 =two}", {"prompt": "Say: 1+1 = ?", "answer": ["2", "two"]}),
        (r"a\: \{b\} \\n {=\= \~}", {"prompt": r"a: {b} \n", "answer": ["= ~"]}),
        ("Q{=a#Yes ~%50%b ~c####Why}", {"credit": {"b": 0.5}, "explanation": "Why"}),
        (
            "Q{~%50%a ~%50%b ~%-100%c}",
            {"kind": "multiple_choice", "credit": {"a": 0.5, "b": 0.5, "c": -1}},
        ),
        ("Q{F#No#Yes}", {"answer": ["False"], "feedback": {"True": "No", "False": "Yes"}}),
        ("Q{true}", {"kind": "typed", "answer": ["true"]}),
        ("Q{#0.1..0.2}", {"answer": ["0.15"], "tolerance": 0.05}),
        ("Q{#=10:0 =%50%10:1}", {"answer": ["10"], "credit": {"9": 0.5, "11": 0.5}}),
        ("Q{=b -> y =a -> x = -> z}", {"kind": "matching", "options": ["x", "y", "z"]}),
        ("Q{}", {"kind": "essay", "type": "essay"}),
        ("[markdown]I {=ran}(run) _far_", {"prompt": "I ___(run) <em>far</em>"}),
        ("[plain]Use <b>\nhere{=<b>}", {"prompt": "Use &lt;b&gt;<br>here", "answer": ["<b>"]}),
        ("Q{\n~2+2=5\n\n=2+2=4\n}", {"options": ["2+2=5", "2+2=4"], "answer": ["2+2=4"]}),
        ('Q{~<a href="/x">a</a> =b}', {"answer": ["b"]}),
        ("We {=use|are using} it", {"answer": ["use", "are using"]}),
        ("It is {2:SAC:=Rome}", {"prompt": "It is ___", "case_sensitive": True, "marks": 2}),
        (
            "$CATEGORY: $course$/top/Unit 1/And//or\n// [id:q7] [tag:x] [tag:y]\n::T::Q{T}",
            {"id": "q7", "type": "And/or", "knowledge_points": ["x", "y"], "title": "T"},
        ),
    ],
)
def test_gift_is_read(text, expected):
    [question] = good(read_gift(text))
    assert_has(question, **expected)


def test_gaps_across_paragraphs_are_one_cloze():
    bank = read_gift("::T::\n\nFill in.\n\nA {1:MC:~in~=on} b\n\nc {1:SA:=x~=y}.\n::U::Q{T}")
    cloze, _ = good(bank)
    assert cloze.prompt == "Fill in.<br><br>A [[1]] b<br><br>c [[2]]."
    assert [(g.options, g.answer) for g in cloze.gaps] == [(["in", "on"], ["on"]), ([], ["x", "y"])]
    assert warns(bank, "several pairs of braces")


@pytest.mark.parametrize("options", ["=x ~y ~None of the above", "=A ~B ~C", "~x ~y =Both A and B"])
def test_choices_that_depend_on_their_order_are_not_shuffled(options):
    assert not good(read_gift(f"Q{{{options}}}"))[0].shuffle


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Q{=a ~b", "braces do not pair up"),
        ("Q{~a ~b}", "no answer is marked right"),
        ("Q{#many}", "'many' is not a number"),
        ("Q{=a -> b =c}", "has no ->"),
        ("Q{T} and {F}", "each of several gaps"),
        ("Q{1:XY:=a}", "no known type"),
        ("{=a}", "no question"),
        ("// lexicast: {\nQ{T}", "damaged"),
    ],
)
def test_a_broken_gift_item_is_named_and_the_rest_come_in(text, cause):
    bank = read_gift(f"One{{T}}\n\n::Two::\n{text}\n\nThree{{F}}")
    [fault] = bank.bad.listed
    assert (fault.line, fault.detail[:4], len(bank.questions)) == (3, "Two:", 2)
    assert cause in fault.detail


def test_an_instruction_leads_each_prompt_and_makes_no_set():
    first, second, essay = good(read_gift("Choose.\n\nA{=x ~y}\n\nB{=x ~y}\n\nWrite.{}"))
    assert (first.prompt, second.prompt) == ("<p>Choose.</p><p>A</p>", "<p>Choose.</p><p>B</p>")
    assert (first.set, essay.prompt) == (None, "Write.")


def test_a_text_or_recording_makes_a_set_of_what_follows():
    sound = "https://example.org/a.mp3"
    bank = read_gift(f"{STORY}\n\nA{{T}}\n\nNow.\n\nB{{T}}\n\nHear {sound}\n\nC{{T}}\n\nThe end")
    a, b, c = good(bank)
    assert (a.passage, a.position, b.position, c.media) == (STORY.strip(), 1, 2, [sound])
    assert a.set == b.set != c.set
    assert warns(bank, "no question follows")


def test_questions_that_look_alike_are_all_kept_in_a_set():
    bank = read_gift("Hear https://example.org/a.mp3" + "\n\n{=A ~B}" * 3)
    assert [question.position for question in good(bank)] == [1, 2, 3]


def test_questions_about_a_cloze_stay_with_it():
    cloze, after = good(read_gift(f"{STORY}{{=a}} {{=b}}\n\nRead the text above.\n\nQ{{T}}"))
    assert cloze.set and (after.set, after.position) == (cloze.set, 2)


def test_spaces_at_the_ends_of_lines_count_only_in_markdown():
    assert "<br" in good(read_gift("[markdown]Two  \nlines{T}"))[0].prompt
    text = "Two\nlines{\n=a#Right,\nand why\n~b\n}\n"
    assert good(read_gift(text.replace("\n", " \t\n"))) == good(read_gift(text))


def test_ids_are_stable_and_never_overwrite():
    text = "::T::A{T}\n\n::T::B{T}\n\n// [id:7]\nC{T}\n\n// [id:7]\nD{T}\n\n::T::A{T}"
    ids = [question.id for question in good(read_gift(text))]
    assert len(set(ids)) == len(ids) == 4
    assert good(read_gift("::T::B{T}"))[0].id == ids[1]


def test_a_warning_is_given_once_for_its_cause():
    [warning] = read_gift("".join(f"::q{n}::Q{{=colo*r}}\n\n" for n in range(9))).warnings
    assert "wildcard" in warning and "q0 (line 1)" in warning and warning.endswith("4 more")


def test_a_file_of_too_many_entries_is_refused():
    with pytest.raises(TooLarge, match="200,000"):
        read_gift("::T::" + "a\n\n" * 200_001)


def test_aiken_forgives_encodings_and_punctuation():
    text = (
        "\ufeffA. Smith wrote <b>?\rA) yes\rB.no\rANSWER: B\r\r天？\rＡ．sky\rＢ、sea\rAnswer：Ａ"
    )
    first, second = good(read_aiken(text))
    assert_has(first, prompt="A. Smith wrote &lt;b&gt;?", answer=["no"])
    assert_has(second, options=["sky", "sea"], answer=["sky"])


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (read_aiken, "Un café ?\nA. thé\nB. lait\nANSWER: A"),
        (read_gift, f"{STORY}é\n\nCafé? {{=a ≠ b ~thé}}"),
        (lambda text: xml("essay", text), "Décrivez un café."),
    ],
    ids=["aiken", "gift", "xml"],
)
def test_a_file_saved_decomposed_has_the_same_questions(read, text):
    assert good(read(unicodedata.normalize("NFD", text))) == good(read(text)) != []


def test_the_gaps_of_a_case_sensitive_question_are_exported_so():
    fields = {"prompt": "[[1]]", "gaps": [{"answer": ["May"]}], "case_sensitive": True}
    cloze = [Question(id="q", type="t", **fields)]
    assert b":SAC:" in write_moodle_xml(cloze, None).content
    sheet = Sheet(title="T", sections=[SheetSection(name="S", questions=cloze)])
    package = zipfile.ZipFile(io.BytesIO(write_qti(sheet, None).content))
    assert any(b'caseSensitive="true"' in package.read(name) for name in package.namelist())


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("A) x\nC) y\nANSWER: C", "labelled A, C"),
        ("A) x\nB) y\nANSWER: D", "from A to B"),
        ("A) x\nB) y\nANSWER: A, B", "not one letter"),
        ("A) x\nANSWER: A", "two choices"),
        ("A) x\nB) y", "no line ANSWER"),
    ],
)
def test_a_broken_aiken_item_is_named(rest, cause):
    bank = read_aiken(f"\nFirst\n{rest}\nSecond\nA) x\nB) y\nANSWER: A")
    [fault] = bank.bad.listed
    assert (fault.line, len(bank.questions)) == (2, 1) and cause in fault.detail


@pytest.mark.parametrize(
    ("type", "text", "more", "expected"),
    [
        ("truefalse", "Q", answers(("false", 100), ("true", 0)), {"answer": ["False"]}),
        (
            "ordering",
            "Q",
            answers(("b", 1), ("a", 2)),
            {"options": ["a", "b"], "answer": ["b", "a"]},
        ),
        ("cloze", r"A {:SA:=x&amp;\}#Good} b", "", {"feedback": {"x&}": "Good"}}),
        (
            "ddwtos",
            "[[2]] [[1]]",
            choices("dragbox", ("a", 1), ("b", 1), ("c", 1)),
            {"options": ["a", "b", "c"], "gaps": [{"answer": ["b"]}, {"answer": ["a"]}]},
        ),
        (
            "gapselect",
            "I [[3]] it",
            choices("selectoption", ("a", 1), ("b", 2), ("c", 2)),
            {"prompt": "I ___ it", "options": ["b", "c"], "answer": ["c"]},
        ),
        (
            "wordselect",
            "<p>We [ran] and [hid].</p>",
            "<introduction>Verbs?</introduction><wordpenalty>0.5</wordpenalty>",
            {
                "prompt": "<p>Verbs?</p><p>We ran and hid.</p>",
                "credit": {"We": -0.25, "ran": 0.5, "and": -0.25, "hid": 0.5},
            },
        ),
        ("wordselect", "We do, he [do]", "", {"answer": ["do (2)"]}),
        ("wordselect", "[Go home] or [[why not]]", "", {"options": ["Go home", "why not"]}),
    ],
)
def test_moodle_xml_is_read(type, text, more, expected):
    [question] = good(xml(type, text, more))
    assert_has(question, **expected)


@pytest.mark.parametrize(
    ("type", "text", "cause"),
    [
        ("calculated", "Q", "'calculated' cannot be imported"),
        ("cloze", "{1:MC:=only}", "two choices"),
        ("cloze", "{1:SA:=open", "no closing"),
        ("gapselect", "[[4]]", "name its choices"),
        ("wordselect", "[A] B [C]", "grid"),
    ],
)
def test_a_broken_xml_item_is_named(type, text, cause):
    [fault] = xml(type, text).bad.listed
    assert fault.line == 2 and fault.detail.startswith("N: ") and cause in fault.detail


def test_other_xml_is_refused():
    with pytest.raises(Invalid, match="<quiz>"):
        read_moodle_xml(b"<html/>")


def test_embedded_files_are_kept_and_whatever_is_not_is_reported():
    file = f'<file name="a b.png" encoding="base64">{b64encode(PICTURE.content).decode()}</file>'
    text = '<img src="@@PLUGINFILE@@/a%20b.png"><img src="@@PLUGINFILE@@/c.png"><script>x</script>'
    bank = xml("essay", text, "<hint><text>Think</text></hint>", file)
    assert PICTURE.url in good(bank)[0].prompt and list(bank.media) == [PICTURE.id]
    assert all(warns(bank, words) for words in ("is missing", "script", "hints"))


@FORMATS
@settings(max_examples=200)
@given(bank=st.lists(questions(), min_size=1, max_size=3, unique_by=lambda question: question.id))
def test_an_export_is_imported_as_it_was(write, read, bank):
    assert good(read(write(bank, None).content)) == bank


@FORMATS
def test_a_set_keeps_its_passage_and_media_wherever_they_were(write, read):
    shared = {"type": "listening", "set": "s", "prompt": "Q", "answer": ["a"]}
    media = [PICTURE.url, "https://example.org/a.mp3?x=1&y=2"]
    bank = [
        Question(id="a", position=1, minutes=2, gives_away=["b"], **shared),
        Question(id="b", position=2, passage="<p>Text</p>", media=media, **shared),
    ]
    content = write(bank, lambda id: PICTURE).content
    assert good(read(content)) == bank
    assert list(read(content).media) == ([PICTURE.id] if write is write_moodle_xml else [])


@FORMATS
def test_losses_name_their_questions(write, read):
    bank = [
        Question(id="r", type="t", set="s", passage="Text"),
        Question(id="c", type="t", set="s", options=["x", "y"], answer=["x"], credit={"y": 0.51}),
    ]
    written = write(bank, None)
    assert "left out, as it is a reference, with no content: r" in written.losses
    assert "credit is rounded to the nearest share that Moodle allows: c" in written.losses
    [question] = good(read(written.content))
    assert_has(question, credit={"y": 0.5}, passage="Text")


def test_gift_for_moodle_has_one_pair_of_braces_to_a_question():
    cloze = Question(id="c", type="t", prompt="[[1]] or [[2]]", gaps=[{"answer": ["x"]}] * 2)
    entries = write_gift([cloze], None).content.decode().strip().split("\n\n")[1:]
    assert [entry.partition("::[html]")[2] for entry in entries] == [
        "{\n\t=%100%x\n} or [[2]]",
        "[[1]] or {\n\t=%100%x\n}",
    ]


@pytest.mark.parametrize("piece", ["{", "}", "{}", "\\", "{1:SA:", "::", "~=", "<a ", " ", "[id:"])
def test_hostile_text_is_read_quickly(piece):
    text = piece * (90_000 // len(piece))
    started = time.process_time()
    read_gift(f"// {text}\n{text}\nx\n\nQ{{{text}}}")
    read_aiken(f"{text}\nA) {text}\nB) b\nANSWER: A")
    xml("cloze", text)
    assert time.process_time() - started < 2
