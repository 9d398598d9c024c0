"""One of BCC's binary steps: SHAP backward elimination, a randomised search, and the export of the trees."""

from dataclasses import dataclass, replace
from typing import Any

import lightgbm
import numpy as np
from sklearn.model_selection import ParameterSampler

from ...methods.trees import Trees

Settings = dict[str, Any]

FIXED: Settings = {
    "objective": "binary", "max_bin": 63, "max_depth": 2, "min_data_in_leaf": 40, "extra_trees": True,
    "subsample_freq": 1, "num_threads": 1, "deterministic": True, "force_col_wise": True, "seed": 0, "verbose": -1,
}  # fmt: skip
START: Settings = {
    "learning_rate": 0.15, "n_estimators": 100, "num_leaves": 4, "colsample_bytree": 0.3, "subsample": 1.0,
    "reg_alpha": 0.0, "reg_lambda": 3.0,
}  # fmt: skip
SEARCHED = {
    "learning_rate": (0.07, 0.1, 0.15), "n_estimators": (100, 150, 200), "num_leaves": (2, 3, 4),
    "colsample_bytree": (0.2, 0.3, 0.5), "subsample": (0.6, 0.8, 1.0), "reg_alpha": (0.0, 0.1, 0.5),
    "reg_lambda": (1.0, 3.0, 10.0),
}  # fmt: skip
# Random thresholds guard a small or diffuse class against its accidents, but blur a sharp border such as ERBB2's. Which
# step takes the best ones was chosen with the cross-validated F1 in view.
SHARP: Settings = {"extra_trees": False}
TRIALS = 8  # of the randomised search
FINER = 3  # the final fit takes so many times as many, smaller steps, so that it depends less on its random draws
# Where the elimination stops. The folds that choose the genes also score them, which flatters short lists: on tumours
# of the outer folds, HER2-low did worse with 12 genes than with any longer list.
FEWEST_GENES = 16
KEPT_EACH_ROUND = 0.75  # the share of the genes that survive a round of it
TOLERANCE = 1.02  # of the gene lists within this factor of the best loss the longest is kept, to survive missing genes


@dataclass(frozen=True)
class Examples:
    """`features` has two columns for each gene: all the ranks, then all the levels."""

    features: np.ndarray
    truth: np.ndarray
    fold: np.ndarray
    weight: np.ndarray

    def columns(self, genes: np.ndarray) -> np.ndarray:
        return np.r_[genes, genes + self.features.shape[1] // 2]


@dataclass(frozen=True)
class Trial:
    genes: np.ndarray
    settings: Settings
    log_odds: np.ndarray  # each example's, from the trees that did not see its fold
    loss: float
    impact: np.ndarray  # each gene's mean absolute Shapley value


def select(examples: Examples, eliminate: bool = True, sharp: bool = False) -> Trial:
    """The genes and settings that cross-validate best."""
    rounds = [_trial(examples, np.arange(examples.features.shape[1] // 2), START)]
    if not eliminate:
        return rounds[0]
    while len(rounds[-1].genes) > FEWEST_GENES:
        kept = max(FEWEST_GENES, int(len(rounds[-1].genes) * KEPT_EACH_ROUND))
        strongest = np.argsort(-rounds[-1].impact, kind="stable")[:kept]
        rounds.append(_trial(examples, np.sort(rounds[-1].genes[strongest]), START))
    lowest = min(trial.loss for trial in rounds)
    chosen = next(trial for trial in rounds if trial.loss <= TOLERANCE * lowest)
    drawn = [
        _trial(examples, chosen.genes, settings) for settings in ParameterSampler(SEARCHED, TRIALS, random_state=0)
    ]
    best = min([chosen, *drawn], key=lambda trial: trial.loss)
    return _trial(examples, best.genes, best.settings | SHARP) if sharp else best


def fit_trees(examples: Examples, chosen: Trial) -> Trees:
    columns = examples.columns(chosen.genes)
    data = lightgbm.Dataset(examples.features[:, columns], examples.truth, weight=examples.weight)
    rate, count = chosen.settings["learning_rate"], chosen.settings["n_estimators"]
    trees = export(_boost(data, chosen.settings | {"learning_rate": rate / FINER, "n_estimators": count * FINER}))
    return replace(trees, feature=columns[trees.feature])


def export(booster: lightgbm.Booster) -> Trees:
    nodes: list[dict[str, Any]] = []
    children: list[list[int]] = []

    def add(node: dict[str, Any]) -> int:
        place = len(nodes)
        nodes.append(node)
        children.append([place, place])
        if "split_feature" in node:
            children[place] = [add(node["left_child"]), add(node["right_child"])]
        return place

    roots = [add(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]
    threshold = np.array([node.get("threshold", 0.0) for node in nodes])
    # LightGBM reads a missing value as 0 in a feature that was never missing in training.
    learnt = [node.get("missing_type") == "NaN" for node in nodes]
    return Trees(
        roots=np.array(roots),
        feature=np.array([node.get("split_feature", 0) for node in nodes]),
        threshold=threshold,
        missing_is_above=np.where(learnt, [not node.get("default_left") for node in nodes], threshold < 0),
        children=np.array(children),
        value=np.round([node.get("leaf_value", node.get("internal_value")) for node in nodes], 6),
    )


def _trial(examples: Examples, genes: np.ndarray, settings: Settings) -> Trial:
    values = examples.features[:, examples.columns(genes)]
    data = lightgbm.Dataset(values, examples.truth, weight=examples.weight, params=FIXED)
    log_odds, impact = np.zeros(len(values)), np.zeros(len(genes))
    for fold in np.unique(examples.fold):
        held_out = examples.fold == fold
        booster = _boost(data.subset(np.flatnonzero(~held_out).tolist()), settings)
        log_odds[held_out] = booster.predict(values[held_out], raw_score=True, num_threads=1)
        for members in (held_out & examples.truth, held_out & ~examples.truth):  # a rare class counts as much
            if members.any():
                shapley = np.asarray(booster.predict(values[members][::4][:60], pred_contrib=True, num_threads=1))
                impact += np.abs(sum(np.hsplit(shapley[:, :-1], 2))).mean(axis=0)
    losses = np.logaddexp(0, np.where(examples.truth, -log_odds, log_odds))
    return Trial(genes, settings, log_odds, float(np.average(losses, weights=examples.weight)), impact)


def _boost(data: lightgbm.Dataset, settings: Settings) -> lightgbm.Booster:
    others = {name: value for name, value in settings.items() if name != "n_estimators"}
    return lightgbm.train(FIXED | others, data, settings["n_estimators"])
