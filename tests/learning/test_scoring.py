import csv
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest

from bnedit import Engine, FileError, Network, read_cases
from bnedit.learning import (
    cases_frame,
    sample_cases,
    score_file,
    score_frame,
    score_partitions,
    write_cases,
)
from bnedit.learning.sheets import blocks, delimited, read_sheet
from bnedit.text.spreadsheet import guard
from tests.support.cases import columns_of, findings_of
from tests.support.enumeration import posterior
from tests.support.networks import sprinkler, yes_no


def rows_of(path):
    with open(path, encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr("bnedit.learning.scoring._ENOUGH_ROWS", 50)
    monkeypatch.setattr(delimited, "_HEAD_BYTES", 100)
    return lambda size: monkeypatch.setattr(blocks, "BLOCK_BYTES", size)


def test_every_row_gets_the_posterior_that_enumeration_gives(tmp_path, small_blocks):
    net, seen = sprinkler(), []
    cases = sample_cases(net, 100, missing=0.5)
    write_cases(cases, source := tmp_path / "cases.csv")
    small_blocks(200)
    scored = score_file(net, source, ["Rain"], out := tmp_path / "out.csv", progress=seen.append)
    assert (scored.cases, scored.impossible, scored.notices) == (100, 0, [])
    assert seen == sorted(seen) and len(set(seen)) > 3
    for index, row in enumerate(rows_of(out)):
        evidence = {
            name: state for name, state in findings_of(cases, index).items() if name != "Rain"
        }
        assert float(row["P(Rain=yes)"]) == pytest.approx(posterior(net, evidence, "Rain")[0])
        assert int(row["row in file"]) == index + 2
    with pytest.warns(match="No node has the name"):
        assert columns_of(read_cases(out, net)) == columns_of(cases)


def test_targets_only_drops_the_probability_of_the_case(tmp_path):
    net = sprinkler()
    write_cases(sample_cases(net, 50, missing=0.5), source := tmp_path / "cases.csv")
    score_file(net, source, ["Rain"], whole := tmp_path / "whole.csv")
    score_file(net, whole, ["Rain"], out := tmp_path / "out.csv", targets_only=True)
    expected, found = pl.read_csv(whole).drop("log P(case)"), pl.read_csv(out)
    assert found.columns == expected.columns
    np.testing.assert_allclose(found["P(Rain=yes)"], expected["P(Rain=yes)"])


def test_an_impossible_case_is_flagged_in_its_own_row(file, tmp_path):
    net = Network([yes_no("A", [], 1), yes_no("B", ["A"], 0.7, 0.2)])
    source = file("Note,A\n=1+1,yes\nsecond,no\n-,\n")
    scored = score_file(net, source, ["B"], out := tmp_path / "out.csv")
    assert [
        (row["Note"], row["P(B=yes)"], row["likeliest B"], row["problem with case"])
        for row in rows_of(out)
    ] == [("'=1+1", "0.7", "yes", ""), ("second", "", "", "impossible"), ("'-", "0.7", "yes", "")]
    assert scored.impossible == 1 and "rules out 1 case" in scored.notices[-1]
    before = out.read_text()
    score_file(net, out, ["B"], out)
    assert out.read_text() == before


def test_columns_of_many_different_texts_are_copied_safely(file, tmp_path, small_blocks):
    notes = [f"{start}{n}" for n in range(900) for start in ("=", "-", "a ", "-x", "a,", "")]
    source = file("Cloudy,Note\n" + "".join(f'yes,"{note}"\n' for note in notes))
    small_blocks(2**15)
    for origin in (source, read_sheet(source)):
        score_file(sprinkler(), origin, ["Rain"], out := tmp_path / "out.csv")
        assert [row["Note"] for row in rows_of(out)] == [*map(guard, notes)]


def test_a_late_unknown_value_leaves_no_half_written_file(file, tmp_path, small_blocks):
    small_blocks(100)
    source = file("Cloudy\n" + "yes\n" * 200 + "perhaps\n")
    with pytest.raises(FileError, match="Row 202, column 'Cloudy'"):
        score_file(sprinkler(), source, ["Rain"], tmp_path / "out.csv")
    assert list(tmp_path.iterdir()) == [source]


def test_memory_does_not_grow_with_the_file(tmp_path, small_blocks):
    def peak(count):
        write_cases(sample_cases(sprinkler(), count), source := tmp_path / "cases.csv")
        tracemalloc.start()
        try:
            score_file(sprinkler(), source, ["Rain"], tmp_path / "out.csv")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    small_blocks(2**17)
    # The shorter file too has enough blocks to keep every reading thread busy.
    assert peak(1_280_000) < 1.5 * peak(160_000)


def test_frames_come_back_as_their_own_kind():
    net, columns = sprinkler(), {"WetGrass": ["yes", None], "Sprinkler": ["no", "no"]}
    scores = score_frame(pd.DataFrame(columns, index=["p", "q"]), net, "Sprinkler")
    assert scores["P(Sprinkler=yes)"].to_dict() == pytest.approx(
        {"p": 0.420345, "q": 0.3}, abs=1e-6
    )
    assert scores["problem with case"].isna().all()
    scores = score_frame(pl.DataFrame(columns), net, ["Sprinkler"], use_targets=True)
    assert scores["P(Sprinkler=yes)"].to_list() == [0, 0]
    assert scores["likeliest Sprinkler"].to_list() == ["no", "no"]


def test_networks_engines_and_cases_can_be_pickled():
    engine, cases = Engine(sprinkler()), sample_cases(sprinkler(), 20, missing=0.5)
    before = engine.score(cases, ["Rain"])["Rain"]
    engine, cases = pickle.loads(pickle.dumps((engine, cases)))
    assert np.array_equal(engine.score(cases, ["Rain"])["Rain"], before)


def test_dask_scores_partitions_in_other_processes(tmp_path):
    dask_frames = pytest.importorskip("dask.dataframe")
    net = sprinkler()
    cases = sample_cases(net, 600, missing=0.3)
    write_cases(cases, path := tmp_path / "cases.csv")
    frame = dask_frames.read_csv(path, dtype=str, keep_default_na=False, blocksize=2000)
    scores = score_partitions(frame, Engine(net), ["Rain"])
    assert scores.npartitions > 2
    found = scores.compute(scheduler="processes", num_workers=1)
    expected = score_frame(cases_frame(cases), net, ["Rain"])
    assert np.allclose(found["P(Rain=yes)"], expected["P(Rain=yes)"])
