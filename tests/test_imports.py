"""Files over HTTP and by command."""

import gzip

from tests.support.sample import answer, day


def scores_of(api, learner):
    return [event["score"] for event in api.about(learner, "export")["events"]]


def test_without_times_file_order_counts_and_the_same_file_counts_once(api, learner):
    content = "learner,question,score\n" + "".join(
        f"{learner},q-001,{s}\n" for s in (1, 0, 0, 1, 1)
    )
    api.load("answers", content)
    api.load("answers", gzip.compress(content.replace(",", ";").encode()))
    assert scores_of(api, learner) == [1, 0, 0, 1, 1]
    api.load("answers", f"learner,question,score\n{learner},q-001,1\n")
    assert scores_of(api, learner) == [1, 0, 0, 1, 1, 1]


def test_overlapping_exports_and_live_events_count_once(api, learner):
    def export(*days):
        return "learner,question,score,time\n" + "".join(
            f"{learner},q-001,1,{day(d)}\n" for d in days
        )

    api.send(answer(learner, "q-001", 1, time=day(1)))
    api.load("answers", export(1, 2, 2))
    api.load("answers", export(3, 2, 2))
    assert api.about(learner, "diagnosis")["answers"] == 4


def test_a_bad_row_refuses_the_file_unless_told_to_skip(school, learner, tmp_path):
    file = tmp_path / "answers.csv"
    file.write_text(f"learner,question,score\n{learner},q-001,1\n\n{learner},q-002,n/a\n")
    refused = school.run("import", "answers", file, check=False)
    assert refused.returncode == 1
    assert "nothing was imported: line 4, column score: 'n/a' is not a number" in refused.stderr
    assert scores_of(school.api, learner) == []

    skipping = school.run("import", "answers", file, "--skip-bad-rows")
    assert "skipped line 4" in skipping.stderr and "1 skipped" in skipping.stdout
    assert scores_of(school.api, learner) == [1]


def test_rows_that_disagree_about_an_id_refuse_the_file(api, unique):
    content = f"id,title\n{unique},One\n{unique}-b,Other\n{unique},Two\n"
    problem = api.refused(422, "POST", "/v1/imports/resources", content=content)
    assert problem["detail"] == "line 4, column id: line 2 has this id, with other content"
    api.refused(404, "GET", f"/v1/resources/{unique}-b")


def test_a_file_changes_only_its_own_columns_and_revives_nothing(api, unique):
    path = f"/v1/resources/{unique}"
    api.ok("PUT", path, {"title": "Old", "text": "Kept"})
    api.ok("DELETE", path)
    for _ in range(2):
        api.load("resources", f"id,title\n{unique},New\n")
    stored = api.ok("GET", path)
    assert (stored["title"], stored["text"], stored["withdrawn"]) == ("New", "Kept", True)
    assert stored["version"] == 3


def test_a_file_of_answer_keys_is_checked_against_the_stored_options(api, unique):
    path = f"/v1/questions/{unique}"
    api.ok("PUT", path, {"type": "t", "options": ["go", "went"], "answer": ["go"]})
    content = f"id,type,answer\n0{unique},t,x\n{unique},t,gone\n"
    assert unique in api.refused(422, "POST", "/v1/imports/questions", content=content)["detail"]
    api.refused(404, "GET", f"/v1/questions/0{unique}")
    api.load("questions", f"id,type,answer\n{unique},t,B\n")
    stored = api.ok("DELETE", path)
    assert (stored["options"], stored["answer"]) == (["go", "went"], ["went"])


def test_unknown_columns_and_ids_are_reported(api, learner):
    content = f"learner,question,score,when\n{learner},q-001.0,1,today\nq-001,1,{learner},\n"
    job = api.ok("POST", "/v1/imports/answers?skip_bad_rows=true", content=content)
    assert learner[:20] in job["errors"][0]["detail"]
    assert api.finished(job)["errors"][0]["detail"] == "… is not a number"
    assert "when" in job["warnings"][0] and "dated now" in job["warnings"][1]
    assert "'q-001.0'" in job["warnings"][2]
    assert (
        "spreadsheet" in api.load("answers", "learner,question,score\n7.0,q-001,1\n")["warnings"][1]
    )


def test_an_exam_score_off_its_scale_is_a_bad_row(api, learner):
    content = f"learner,exam,score\n{learner},end-of-term,140\n"
    problem = api.refused(422, "POST", "/v1/imports/exams", content=content)
    assert problem["detail"].startswith("line 2, column score: 140 is off the scale")


def test_labelled_texts_are_kept_once(api):
    for _ in range(2):
        api.load("texts", "text,label\nwhen do I use whom,grammar\nlunch menu,Other\n")
    assert sorted(each["label"] for each in api.ok("GET", "/v1/texts")["items"]) == [
        "Other",
        "grammar",
    ]
