"""Answers the questions of stats_test.go with SciPy and statsmodels."""

import json
import sys

import numpy as np
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar as mcnemar_test
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint


def variance(clusters):
    y = np.concatenate(clusters)
    groups = np.repeat(range(len(clusters)), [len(c) for c in clusters])
    return [sm.GEE(y, np.ones((len(y), 1)), groups).fit(cov_type="bias_reduced").bse[0] ** 2]


def kish(clusters):
    sizes = np.array([len(c) for c in clusters])
    return sizes.sum() ** 2 / (sizes**2).sum()


def student(clusters):
    return stats.t.ppf(0.975, max(1, kish(clusters) - 1))


def wilson(clusters):
    y = np.concatenate(clusters)
    return stats.binomtest(int(y.sum()), len(y)).proportion_ci(method="wilson")


def proportion(clusters):
    y = np.concatenate(clusters)
    shrink = (stats.norm.ppf(0.975) / student(clusters)) ** 2
    n = max(kish(clusters), min(len(y), y.var() / variance(clusters)[0]) * shrink)
    return proportion_confint(y.mean() * n, n, method="wilson")


def difference(clusters):
    d = np.concatenate(clusters)
    # Half a pair more in each cell of the two-by-two table.
    padded = sm.stats.DescrStatsW(np.append(d, [1, -1, 0]), np.append(np.ones(len(d)), [0.5, 0.5, 1]))
    half = student(clusters) * max(variance(clusters)[0], padded.var / padded.sum_weights) ** 0.5
    return np.clip([d.mean() - half, d.mean() + half], -1, 1)


def mcnemar(clusters):
    d = np.concatenate(clusters)
    return [mcnemar_test([[0, (d > 0).sum()], [(d < 0).sum(), 0]], exact=True).pvalue]


def sign_flip(clusters):
    sixths = np.round([6 * sum(c) for c in clusters])
    return [stats.permutation_test((sixths,), np.sum, permutation_type="samples", n_resamples=np.inf).pvalue]


def holm(values):
    return multipletests(values[0], method="holm")[1]


def all_of(values):
    n, c, k = map(int, values[0])
    return [stats.hypergeom.pmf(k, n, c, k)]


json.dump([[float(x) for x in globals()[q["method"]](q["values"])] for q in json.load(sys.stdin)], sys.stdout)
