"""scikit-learn on a table of samples: METHOD TABLE OUT. OUT gets one score a line."""

import sys

import numpy as np

method, table, out = sys.argv[1:]
with open(table) as lines:
    columns = len(next(lines).split("\t"))
points = np.loadtxt(table, skiprows=1, usecols=range(1, columns))

if method == "gmm":
    from sklearn.mixture import GaussianMixture

    mixtures = (GaussianMixture(k, covariance_type="full", random_state=1).fit(points) for k in range(1, 13))
    scores = [mixture.score(points) * len(points) for mixture in mixtures]
elif method == "kmeans":
    from sklearn.cluster import KMeans

    scores = [KMeans(k, n_init=10, random_state=1).fit(points).inertia_ for k in range(1, 13)]
else:
    from sklearn.manifold import TSNE

    scores = [TSNE(random_state=1, n_jobs=2).fit(points).kl_divergence_]
np.savetxt(out, scores)
