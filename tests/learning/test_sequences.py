"""Reading, sampling and learning from sequences."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import bnedit
from bnedit import Continuous, Engine, FileError, Network, Node, Time, read_cases
from bnedit.cli.main import main
from bnedit.inference.parameters import ParameterLayout
from bnedit.learning import (
    cases_frame,
    cross_validate,
    fit_parameters,
    fit_structure,
    learn_again,
    sample_cases,
    score_frame,
    write_cases,
)
from bnedit.learning.counting import taken
from bnedit.learning.matching import Choices, match
from bnedit.learning.sequences import case_findings
from bnedit.learning.sheets import read_sheet
from bnedit.learning.steps import as_learned_from
from bnedit.model import Cases, no_progress
from bnedit.model.errors import InTime
from bnedit.model.time.steps import split_step
from bnedit.model.time.structure import node_at
from tests.support.time_models import hidden_chain, random_time_model

TRUE = [0.9, 0.1], [[0.9, 0.1], [0.3, 0.7]], [[0.85, 0.15], [0.1, 0.9]]
ROUGH = [0.5, 0.5], [[0.6, 0.4], [0.4, 0.6]], [[0.6, 0.4], [0.4, 0.6]]


@pytest.fixture
def read(tmp_path):
    def read(text, unit="step", net=None, **choices):
        (path := tmp_path / "cases.csv").write_text(text.replace(" / ", "\n"), encoding="utf-8")
        net = (net or hidden_chain(*TRUE)).replace()
        net = net.replace(time=net.time.replace(unit=unit))
        return match(read_sheet(path, net), net, Choices(**choices))

    return read


@pytest.mark.parametrize(
    ("heading", "cells", "unit", "steps"),
    [
        ("step", "3|0|1", "step", [3, 0, 1]),
        ("Step", "4|1|2", "day", [3, 0, 1]),
        ("t", "0|2|4", "step", [0, 2, 4]),
        ("Year", "2019|2022|2020", "year", [0, 3, 1]),
        ("Year", "2000|2005|2015", "step", [0, 1, 3]),
        ("time", "0.5|1|2.0", "step", [0, 1, 3]),
        ("wave", "Wave 2|wave 1|Wave 4", "step", [1, 0, 3]),
        ("date", "2024-02-28|2024-03-01|2024-02-29", "step", [0, 2, 1]),
        ("date", "2024-01-31|2024-02-29|2024-04-30", "step", [0, 1, 3]),
        ("date", "31/12/2023|01/01/2024|03/01/2024", "day", [0, 1, 3]),
        ("date", "12/1/2023|1/1/2024|2/1/2024", "month", [0, 1, 2]),
        ("date", "5 Jan 2024|17 Feb 2024|2 Apr 2024", "month", [0, 1, 3]),
        ("date", "2024-01-01|2024-01-08|2024-01-22", "step", [0, 1, 3]),
        ("month", "2023-12|2024-01|2024-03", "step", [0, 1, 3]),
        ("month", "Dec 2023|Jan 2024|Mar 2024", "step", [0, 1, 3]),
        ("quarter", "2023Q4|2024 Q1|Q3 2024", "step", [0, 1, 3]),
        ("time", "2024-01-01 23:00|2024-01-02 00:00|2024-01-02 02:00", "step", [0, 1, 3]),
    ],
)
def test_steps_are_numbers_years_or_dates(read, heading, cells, unit, steps):
    text = f"id,{heading},Y / " + " / ".join(f"a,{cell},y0" for cell in cells.split("|"))
    assert read(text, unit).cases.sequences.steps.tolist() == steps


def test_years_start_with_each_subject_but_counted_steps_do_not(read):
    rows = "Y / b,{1},y0 / a,{0},y1 / b,{2},y0"
    assert read(
        "Farm,year," + rows.format(2001, 2003, 2004), subject="farm"
    ).cases.sequences.steps.tolist() == [0, 0, 1]
    assert read("PatientID,step," + rows.format(0, 2, 3)).cases.sequences.steps.tolist() == [
        2,
        0,
        3,
    ]


def test_spellings_are_one_subject_unless_they_share_a_step(read):
    matched = read("id,step,Y / Zoë,0,y0 / ZOË.,1,y0")
    assert matched.cases.sequences.lengths.tolist() == [2]
    assert matched.notices == ("Took 'ZOË.' and 'Zoë' to be one subject.",)
    assert read("id,step,Y / aB,0,y0 / Ab,0,y0").cases.sequences.lengths.tolist() == [1, 1]


def test_without_a_step_column_rows_are_in_order(read):
    matched = read("subject,Y / a,y0 / b,y1 / a,y1")
    assert matched.cases.sequences.steps.tolist() == [0, 0, 1]
    assert matched.notices == ("No column numbers the steps: each row is one.",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "id,step,Y / a,0,y0 / b,0,y0 / a ,0.0,y1",
            "Rows 2 and 4 are the same step: id 'a', step '0'",
        ),
        ("step,Y / 0,y0 / 0,y1", "Say which column holds the subject"),
        ("id,step,Y / a,0,y0 / a,,y0", "Row 3, column 'step': an empty cell does not say when"),
        ("id,date,Y / a,2024-01-01,y0 / a,soon,y0", "Row 3, column 'date': 'soon'"),
        ("id,step,Y / a,0,y0 / ,1,y0", "Row 3 has no subject"),
        ("who,when,Y / a,0,y0", "Say which column holds the step"),
        ("id,step,Y / a,0,y0 / a,99999999999,y0", "the limit is 10,000,000"),
        ("id,date,Y / a,2024-01-01,y0 / a,2024-02-14,y0 / a,2024-05-03,y0", "not evenly spaced"),
        ("id,date,Y / a,1/1/2024,y0 / a,1/2/2024,y0 / a,2/1/2024,y0 / a,2/2/2024,y1", "not evenly"),
        ("id,date,Y / a,1/2/2024,y0 / a,2/1/2024,y0", "could have the day or the month first"),
        ("id,step,Y,NumCases / a,0,y0,1 / a,1,y0,2", "Rows 2 and 3 .* differ in the weight"),
    ],
)
def test_what_cannot_be_sequences_is_named(read, text, message):
    with pytest.raises(FileError, match=message):
        read(text)


def test_a_constant_may_be_given_once_but_not_differently(read):
    nodes = [Node("Site"), Node("Wet", parents=["Site", "Wet@-1"]), Node("Wet@0", parents=["Site"])]
    net = Network(nodes, time=Time(constant=frozenset(["Site"])))
    cases = read("id,step,Site,Wet / a,0,,yes / a,1,no,no / b,0,no,yes / c,0,yes,no", net=net).cases
    fit = fit_parameters(net, cases, smoothing=0)
    assert_allclose(fit.network["Site"].table, [1 / 3, 2 / 3])
    assert_allclose(fit.network["Wet@0"].table, [[0, 1], [1, 0]])
    with pytest.raises(FileError, match="Rows 2 and 3 have one subject, but differ in Site"):
        read("id,step,Site,Wet / a,0,yes,yes / a,1,no,no", net=net)


def test_complete_sequences_are_counted_within_each_subject(read):
    text = "id,step,X,Y / b,1,x1,y1 / a,0,x0,y0 / a,1,x0, / a,2,x1,y0 / b,0,x1,y1"
    fit = fit_parameters(hidden_chain(*ROUGH), read(text).cases, smoothing=0)
    assert fit.method == "3 tables by counting" and not fit.notices
    assert_allclose(fit.network["X@0"].table, [0.5, 0.5])
    assert_allclose(fit.network["X"].table, [[0.5, 0.5], [0, 1]])
    assert_allclose(fit.network["Y"].table, [[1, 0], [1 / 3, 2 / 3]])


@pytest.mark.parametrize("seed", range(8))
def test_expected_counts_equal_those_of_the_unrolled_networks(seed, monkeypatch):
    if seed > 4:
        monkeypatch.setattr("bnedit.learning.steps._BATCH_CELLS", 1)
    net, rng = random_time_model(seed, steps=5), np.random.default_rng(seed)
    drawn = sample_cases(net, 4, seed=seed, missing=0.4 * (seed % 2))
    lengths, weights = np.array([5, 1, 3, 4]), np.array([1, 2, 0.5, 1])
    subjects, steps = drawn.sequences.subjects, drawn.sequences.steps
    codes = {name: own for name, own in drawn.codes.items() if name != "N1"}
    whole = Cases(drawn.states, codes, weights[subjects], sequences=drawn.sequences)
    cases = taken(whole, rng.permutation(np.flatnonzero(steps < lengths[subjects])))
    found = as_learned_from(net, cases).counter(net, no_progress)(ParameterLayout(net).values)
    expected, log_evidence = {name: 0 * table for name, table in found.tables.items()}, 0
    for subject, length in enumerate(lengths.tolist()):
        unrolled, row = bnedit.unroll(net, length), {}
        for key in unrolled:
            name, step = split_step(key)
            if name in codes and (step or 0) >= 0:
                own = codes[name][subjects == subject][:length]
                row[key] = np.array([own.max() if step is None else own[step]])
        one = Cases({key: unrolled[key].states for key in row}, row, weights[[subject]])
        counts = Engine(unrolled).expected_counts(one)
        log_evidence += counts.log_evidence[0]
        for key, table in counts.tables.items():
            expected[node_at(net, *split_step(key)).name] += table
    assert found.log_evidence.sum() == pytest.approx(log_evidence, abs=1e-9)
    for name, table in expected.items():
        assert_allclose(found.tables[name], table, atol=1e-9, err_msg=name)


def test_em_reaches_the_maximum_that_hmmlearn_does():
    from hmmlearn.hmm import CategoricalHMM

    drawn = sample_cases(hidden_chain(*TRUE), 60, steps=30)
    lengths = np.random.default_rng(0).integers(1, 31, 60)
    frame = cases_frame(taken(drawn, drawn.sequences.steps < lengths[drawn.sequences.subjects]))
    peer = CategoricalHMM(2, init_params="", n_iter=2000, tol=1e-9, implementation="scaling")
    peer.startprob_, peer.transmat_, peer.emissionprob_ = map(np.array, TRUE)
    peer.fit((frame["Y"] == "y1").to_numpy().astype(int)[:, None], lengths)
    shuffled = frame.drop("X").sample(fraction=1, shuffle=True, seed=0)
    net = bnedit.learn_parameters(
        hidden_chain(*TRUE), shuffled, smoothing=0, tolerance=1e-11, restarts=0
    )
    for name, table in ("X@0", peer.startprob_), ("X", peer.transmat_), ("Y", peer.emissionprob_):
        assert_allclose(net[name].table, table, atol=1e-4)


def test_gaps_and_missing_steps_are_learned_through():
    drawn = sample_cases(hidden_chain(*TRUE), 400, steps=12, missing=0.3)
    kept = np.random.default_rng(0).random(len(drawn)) > 0.2
    fit = fit_parameters(hidden_chain(*ROUGH), taken(drawn, kept))
    assert fit.method == "3 tables by EM"
    for name, table in zip(("X@0", "X", "Y"), TRUE, strict=True):
        assert_allclose(fit.network[name].table, table, atol=0.04)


def test_an_impossible_sequence_is_named_and_spoils_no_other(read):
    net = hidden_chain([0.5, 0.5], np.eye(2), ROUGH[2])
    good = "id,step,X,Y / a,0,x0,y0 / a,1,,y1 / c,0,,y1 / c,1,x1,y1"
    matched = read(good + " / b,0,x0,y0 / b,2,x1,y0")
    fit = fit_parameters(net, matched.cases, nodes="Y", rows=matched.sheet.rows)
    assert "could not use 1 sequence" in fit.notices[0] and "that of row 6" in fit.notices[0]
    assert_allclose(fit.network["Y"].table, [[0.5, 0.5], [0.25, 0.75]])


def test_samples_follow_the_findings_and_read_back(tmp_path):
    net, evidence = (
        hidden_chain(*TRUE, first_at=-1),
        {"Y": ["y1", None, "y1"], "X@4+": bnedit.Do("x1")},
    )
    drawn = sample_cases(net, 5000, evidence, steps=6)
    shares = drawn.codes["X"].reshape(-1, 6).mean(axis=0)
    assert_allclose(shares, bnedit.solve(net, evidence, steps=6).series("X")[:, 1], atol=0.025)
    few = sample_cases(net, 3, missing=0.6)
    for suffix in "csv", "xlsx", "cas":
        write_cases(few, path := tmp_path / f"sample.{suffix}")
        again = read_cases(path, net)
        assert (again.sequences.places == few.sequences.places).all()
        assert all((again.codes[name] == few.codes[name]).all() for name in "XY")


def test_a_frame_with_dates_in_its_index():
    days = pd.to_datetime(["2024-03-03", "2024-03-01", "2024-03-02"])
    frame = pd.DataFrame({"person": 7, "day": days, "Y": ["y0", "y1", None]})
    cases = read_cases(frame.set_index(["person", "day"]), hidden_chain(*TRUE))
    assert cases.sequences.steps.tolist() == [2, 0, 1]


def test_other_work_on_cases_refuses_by_name():
    net = hidden_chain(*TRUE)
    frame = cases_frame(sample_cases(net, 5))
    with pytest.raises(InTime, match="Scoring cases"):
        score_frame(frame, net, ["X"])
    with pytest.raises(InTime, match="Validating"):
        cross_validate(net, frame, "X")
    with pytest.raises(InTime, match="Learning arrows"):
        fit_structure(net, frame)


def test_the_commands_sample_and_learn_and_remember_the_columns(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    bnedit.save(hidden_chain(*TRUE), "true.bnedit")
    bnedit.save(hidden_chain(*ROUGH), "rough.bnedit")
    assert main(["sample", "true.bnedit", "-n", "300", "--steps", "8"]) == 0
    text = capsys.readouterr().out
    assert text.startswith("subject,step,X,Y\n1,0,x")
    (tmp_path / "cases.csv").write_text(text.replace("subject,step", "who,when"))
    line = "learn rough.bnedit cases.csv --subject who --step when -o learned.bnedit"
    assert main(line.split()) == 0
    assert "by counting from 300 sequences of 2,400 steps in all" in capsys.readouterr().out
    net = bnedit.load("learned.bnedit")
    assert_allclose(net["X"].table, TRUE[1], atol=0.04)
    assert_allclose(learn_again(net)["X"].table, net["X"].table)


def test_a_sequence_of_a_quantity_becomes_its_numbers():

    level = Node("X", parents=["X@-1"], definition=Continuous('Normal("X@-1", 1)'))
    net = Network([level, Node("X@0", definition=Continuous("Normal(0, 1)"))], time=Time(3))
    cases = sample_cases(net, 2)
    assert case_findings(net, cases, 4) == net.checked_findings(
        {"X": cases.numbers["X"][3:].tolist()}
    )


@pytest.mark.parametrize(
    ("headings", "subjects", "steps", "remark"),
    [
        ("subject,step", 10, 6, "subject and step became nodes"),
        ("Patient ID,year", 10, 6, "Patient ID and year became nodes"),
        ("subject,step", 10, 3, None),  # Each step comes twice, so these are no sequences.
        ("subject,step", 60, 6, None),
    ],
)
def test_new_nodes_made_of_sequences_are_remarked_on(
    tmp_path, capsys, headings, subjects, steps, remark
):
    rows = [f"{row * subjects // 60},{row % steps},{'ab'[row % 2]}" for row in range(60)]
    (path := tmp_path / "seq.csv").write_text("\n".join([f"{headings},Rain", *rows]))
    assert main(["learn", str(path), "-o", str(tmp_path / "out.bnedit")]) == 0
    notes = capsys.readouterr().err
    assert (remark in notes) if remark else ("sequences" not in notes)
