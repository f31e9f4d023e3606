"""Choquet densities as class-conditional classifiers, against Gaussian naive Bayes and QDA.

Whichever wins, the script fails only if the additive fits disagree with scikit-learn's naive Bayes.
"""

import sys
from collections import defaultdict
from functools import partial

import numpy as np
from scipy.special import log_softmax
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import imprecise_stats as ims

# A class of wines has too few rows for a 2-additive capacity on all 13 variables, so they are also tried reduced.
DATA = {
    "iris": (datasets.load_iris, make_pipeline(StandardScaler())),
    "wine": (datasets.load_wine, make_pipeline(StandardScaler())),
    "wine, 4 components": (datasets.load_wine, make_pipeline(StandardScaler(), PCA(4))),
}
MODELS = {
    "C, additive": lambda x: ims.ChoquetNormal.fit(x, order=1),
    "C, 2-additive": lambda x: ims.ChoquetNormal.fit(x, order=2),
    "C, full": lambda x: ims.ChoquetNormal.fit(x),
    "CMI, 2-additive, sample precision": lambda x: ims.ChoquetNormal.fit(
        x, order=2, precision=np.linalg.inv(np.cov(x.T))
    ),
}


def log_posteriors(train, classes, test, models):
    """Each classifier's log probabilities for the test rows. A model with no estimate for some class is left out."""
    found = {
        "Gaussian naive Bayes": GaussianNB(var_smoothing=0).fit(train, classes).predict_log_proba(test),
        "QDA": log_softmax(QuadraticDiscriminantAnalysis().fit(train, classes).decision_function(test), axis=1),
    }
    for name in models:
        try:
            laws = [MODELS[name](train[classes == label]).dist for label in np.unique(classes)]
        except ims.NoEstimateError:
            continue
        joint = np.column_stack([law.logpdf(test) for law in laws]) + np.log(np.bincount(classes))
        found[name] = log_softmax(joint, axis=1)
        if name == "C, 2-additive":
            found[f"{name}, without K"] = log_softmax(joint + [law.log_normalizer for law in laws], axis=1)
    return found


def main(folds=10, data=tuple(DATA), models=tuple(MODELS)):
    agree = True
    print("| Data | Classifier | Errors | Log loss |\n|---|---|---|---|")
    for title in data:
        load, prepare = DATA[title]
        x, y = load(return_X_y=True)
        scores = defaultdict(partial(np.full, (len(y), y.max() + 1), np.nan))
        for train, test in StratifiedKFold(folds, shuffle=True, random_state=0).split(x, y):
            prepared = prepare.fit(x[train]).transform(x)
            for name, found in log_posteriors(prepared[train], y[train], prepared[test], models).items():
                scores[name][test] = found
        agree &= np.allclose(scores["C, additive"], scores["Gaussian naive Bayes"], atol=1e-4)
        for name in dict.fromkeys([*scores, *models]):
            errors, loss = (scores[name].argmax(axis=1) != y).sum(), -scores[name][np.arange(len(y)), y].mean()
            print(
                f"| {title} | {name} |", "no estimate | |" if np.isnan(loss) else f"{errors} of {len(y)} | {loss:.3f} |"
            )
    print("ok    " if agree else "FAILED", "an additive capacity gives Gaussian naive Bayes")
    return int(not agree)


if __name__ == "__main__":
    sys.exit(main())
