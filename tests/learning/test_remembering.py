import json
import shutil

import numpy as np
import polars as pl
import pytest
from sklearn import datasets, metrics

import bnedit
from bnedit import FileError, edits, learning
from bnedit.cli.main import main
from bnedit.formats.native import dumps, loads
from bnedit.learning.counting import stratified, taken
from bnedit.learning.validation import table_learner

pytestmark = pytest.mark.filterwarnings("ignore::bnedit.learning.DataWarning")


@pytest.fixture
def wine(tmp_path):
    found = datasets.load_wine()
    columns = dict(zip("abcde", found.data.T, strict=False))
    (folder := tmp_path / "study" / "data").mkdir(parents=True)
    pl.DataFrame(columns | {"kind": found.target_names[found.target]}).write_csv(folder / "w.csv")
    return folder / "w.csv"


def test_learning_repeats_after_moving_the_folder_and_renaming(wine, tmp_path):
    net = bnedit.learn_structure(wine, bins=3, tiers=[["KIND"], ["a", "b"]], forbidden=[("c", "d")])
    before = learning.validate_again(net, "kind")
    net = edits.rename_state(edits.rename_node(net, "kind", "Grape"), "Grape", "class_0", "Barolo")
    bnedit.save(net, tmp_path / "study" / "w.bnedit")
    assert '"path": "data/w.csv"' in (tmp_path / "study" / "w.bnedit").read_text()
    shutil.move(tmp_path / "study", tmp_path / "moved")
    opened = bnedit.load(tmp_path / "moved" / "w.bnedit")
    assert opened.provenance.arrows.tiers == (("Grape",), ("a", "b"))
    again = learning.learn_again(opened)
    assert {*again.arrows} == {*net.arrows} and again["Grape"] == net["Grape"]
    assert learning.validate_again(opened, "Grape").log_loss == pytest.approx(before.log_loss)


def test_a_changed_or_missing_file_is_told_only_when_asked_for(wine):
    bnedit.save(bnedit.learn_structure(wine), saved := wine.with_suffix(".bnedit"))
    wine.write_text("\n".join(wine.read_text().splitlines()[:-1]))
    with pytest.warns(learning.DataWarning, match="w.csv has changed"):
        learning.learn_again(bnedit.load(saved))
    wine.unlink()
    net = bnedit.load(saved)
    with pytest.raises(FileError, match="no such file"):
        learning.learn_again(net)


@pytest.mark.parametrize(
    "damage",
    [
        {"data": {"path": 3}},
        {"data": {}},
        {"data": {"path": "a\0"}},
        {"tables": {"seed": -1}},
        {"bins": True},
        {"arrows": {"method": "magic"}},
        {"arrows": {"required": [["a"]]}},
        {"confidence": {"nodes": ["a", "b"], "resamples": 2, "links": [["a", "b", 2, 1, 0]]}},
        {"later": 1},
    ],
)
def test_a_damaged_record_is_refused(damage):
    saved = json.loads(dumps(bnedit.example("sprinkler"))) | {"version": 2, "provenance": damage}
    with pytest.raises(FileError, match="damaged"):
        loads(json.dumps(saved))


def test_methods_share_their_folds_and_the_export_agrees_with_scikit_learn(wine, tmp_path):
    results = learning.compare_methods(bnedit.learn_structure(wine), None, "kind", folds=3)
    assert [*results] == ["These arrows", "Search", "Naive Bayes", "TAN", "Tuned to predict"]
    assert len({(r.truth.tobytes(), r.folds.tobytes()) for r in results.values()}) == 1
    learning.write_validation(results, tmp_path / "out.csv", threshold=0.3)
    table = pl.read_csv(tmp_path / "out.csv").filter(method="TAN", state="class_1")
    tan = results["TAN"]
    for row in table.to_dicts():
        at = np.full(178, True) if row["fold"] == "all" else tan.folds == int(row["fold"]) - 1
        truth, called = tan.truth[at] == 1, tan.posteriors[at, 1] >= 0.3
        assert row["precision"] == pytest.approx(metrics.precision_score(truth, called))
        assert row["recall"] == pytest.approx(metrics.recall_score(truth, called))
        assert row["log loss"] == pytest.approx(metrics.log_loss(tan.truth[at], tan.posteriors[at]))
    assert len(table) == 4


def test_the_command_line(wine, monkeypatch, capsys):
    monkeypatch.chdir(wine.parent)

    def run(line, code=0):
        assert main(line.split()) == code
        return "".join(capsys.readouterr())

    first = run("learn w.csv -o w.bnedit --column kind=Grape --tier Grape --tier a --resamples 5")
    assert "linked in 5 of 5 resamples" in first
    assert run("learn --again w.bnedit -o w.bnedit") == first
    said = run("learn --again w.bnedit --validate Grape --folds 2 --compare --export v.xlsx")
    assert "The 2 folds range" in said and "Naive Bayes" in said and "flatters" in said
    assert (wine.parent / "v.xlsx").exists()
    assert "95% credible intervals" in run("query w.bnedit --intervals")
    answer = json.loads(run("query w.bnedit --intervals --json -t Grape"))
    low, high = answer["credible"]["intervals"]["Grape"]["class_0"]
    assert low < 59 / 178 < high < low + 0.2
    assert "needs --resamples" in run("learn w.csv -o x.bnedit --confidence 0.8", 2)


def test_a_changed_file_is_cut_afresh_except_where_the_user_chose(wine):
    net = edits.set_intervals(bnedit.learn_structure(wine, cuts={"b": [2]}), "c", [0, 2.4, 99])
    pl.read_csv(wine).with_columns(pl.col("a", "b", "c") * 2).write_csv(wine)
    with pytest.warns(learning.DataWarning, match="Chose the intervals of a again"):
        again = learning.learn_again(loads(dumps(net)))
    assert again["a"].bounds == bnedit.learn_structure(wine)["a"].bounds != net["a"].bounds
    assert [again[name].bounds for name in "bc"] == [net[name].bounds for name in "bc"]


def test_each_fold_is_as_if_its_own_cases_were_all_there_are(wine):
    frame, options = pl.read_csv(wine), {"cut_for": "kind", "method": "naive", "target": "kind"}
    net = bnedit.learn_structure(wine, bins=6, **options)
    found = learning.validate_again(net, "kind", folds=3)
    first, _ = stratified(bnedit.read_cases(wine, net).codes["kind"], np.ones(len(frame)), 0)
    sizes = set()
    for fold, result in enumerate(found.by_fold):
        own = bnedit.learn_structure(frame.filter(first % 3 != fold), bins=6, **options)
        sizes.add(tuple(len(own[name].states) for name in "abcde"))
        expected = learning.validate(own, frame.filter(first % 3 == fold), "kind")
        assert result.posteriors == pytest.approx(expected.posteriors)
    assert len(sizes) > 1


def test_merged_intervals_pool_their_moments_and_split_ones_say_that_they_lose_them(wine):
    net, numbers = bnedit.learn_structure(wine, smoothing=0, max_parents=0), pl.read_csv(wine)["a"]
    merged = edits.merge_states(net, "a", net["a"].states[:2])
    low = numbers.filter(numbers < net["a"].bounds[2])
    assert merged["a"].moments[0] == pytest.approx((low.mean(), low.std(ddof=0)), 1e-5)
    split = edits.split_state(net, "a", net["a"].states[0])
    assert split["a"].moments == (None, None, *net["a"].moments[1:])
    assert "no measured means" in " ".join(bnedit.Changes(net, split).notices)


def test_a_stray_full_stop_is_pointed_out():
    frame = pl.DataFrame({"plan": ["Basic", "Gold"] * 5 + ["Basic."], "n": [1, 2] * 5 + [1]})
    with pytest.warns(learning.DataWarning, match="look alike.*'Basic' and 'Basic.'"):
        bnedit.learn_structure(frame)


def test_a_file_saved_outside_the_home_folder_does_not_name_it(wine, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "study"))
    net = bnedit.learn_structure(wine, method="naive", target="kind")
    bnedit.save(net, shared := tmp_path / "shared.bnedit")
    assert "study" not in shared.read_text()
    assert bnedit.load(shared).provenance.data == net.provenance.data


def test_cuts_to_predict_count_each_row_by_its_weight(tmp_path):
    rows = [
        f"{x},{label},{18 if (x >= 5) == (label == 'ill') else 2}"
        for x in range(20)
        for label in ("ill", "well")
    ]
    (path := tmp_path / "tallies.csv").write_text("\n".join(["dose,health,count", *rows]))
    options = ["--weight", "count", "--cut-for", "health", "-o", str(tmp_path / "n.bnedit")]
    assert main(["learn", str(path), *options]) == 0
    net = bnedit.load(tmp_path / "n.bnedit")
    assert net["dose"].bounds[1:-1] == (5,)
    assert learning.validate_again(net, "health").accuracy == pytest.approx(0.9)


@pytest.mark.parametrize("prior_weight", [0, 500])
def test_tuned_tables_give_nothing_away_to_the_folds(wine, prior_weight):
    net = bnedit.learn_structure(wine, method="discriminative", target="kind")
    cases = bnedit.read_cases(wine, net)
    # The only case of the last class, so that its fold has no case for those rows.
    kept = (cases.codes["kind"] < 2) | (np.arange(len(cases)) == len(cases) - 1)
    blank = net.with_nodes(*(node.replace(definition=None) for node in net.nodes.values()))
    cases = taken(cases, kept)
    tuned, fresh = (
        learning.cross_validate(
            n, cases, "kind", learn=table_learner(n, cases, prior_weight=prior_weight)
        )
        for n in (net, blank)
    )
    assert tuned.posteriors == pytest.approx(fresh.posteriors)
