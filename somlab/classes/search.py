"""Looking for the best class model, for one number of classes or for each."""

from collections.abc import Iterator
from operator import attrgetter

import numpy as np

from somlab.arrays import Floats
from somlab.classes.em import Fit, improve, largest_eigenpairs
from somlab.classes.variables import Answers
from somlab.cluster.kmeans import KMeans
from somlab.cluster.validation import distinct_rows
from somlab.pca import principal_components

_TRIAL_PASSES = 9  # by then, the order of the starts seldom changes
_FINAL_PASSES = 40  # only classes that are no groups drift for longer
_SPARE_CLASSES = 3  # so that a small group gets a class before the merging begins
_N_VIEWS = 3
_RANK = attrgetter("rank")


def search_rows(n_variables: int) -> int:
    """How many rows a search works on. More would sharpen the classes, but seldom find others."""
    return int(np.clip(200_000 // max(n_variables, 1), 2000, 3000))


class Search:
    """Starts of three kinds, since each finds groups that the others miss: k-means, merging down, and splitting up."""

    def __init__(self, answers: Answers, most: int, n_factors: int, rng: np.random.Generator) -> None:
        self.answers, self.n_factors, self.rng = answers, n_factors, rng
        rows = answers.standardized.T
        components = principal_components(rows, min(most + _SPARE_CLASSES, rows.shape[1]))
        self._scores = components.project(rows)
        self._spreads = np.sqrt(np.maximum(components.variances, 0.05))

    def at(self, k: int, n_starts: int, known: Floats | None = None) -> Fit:
        """The best fit with `k` classes, also from `known` memberships. Few rows get more starts."""
        rounds = int(np.clip(1500 // len(self.answers), 1, 4))
        trials = [self._trial(self._by_kmeans(k, start)) for start in range(rounds * n_starts)]
        top = len(distinct_rows(self._view(k + _SPARE_CLASSES, 1), k + _SPARE_CLASSES))
        trials += [list(self._merging_down(top, k, turn + 1))[-1] for turn in range(rounds)]
        trials += [] if known is None else [self._trial(known)]
        trials.sort(key=_RANK, reverse=True)
        best = max(map(self._finish, trials[: 1 + rounds]), key=_RANK)
        # A false optimum has two classes in one group, and one class over two groups.
        for _ in range(k // 3):
            mended = self._trial(self._split(self._trial(_merged(best)).memberships))
            if mended.rank <= best.rank:
                break
            best = self._finish(mended)
        return best

    def up_to(self, most: int) -> list[Fit]:
        """The best fit for 1, 2, 3 and more classes, until two more in a row have not paid for themselves."""
        top = len(distinct_rows(self._view(most + 1, 1), most + 1))
        merged = [fit for view in range(_N_VIEWS) for fit in self._merging_down(top, 2, view)]
        best = [self._trial(np.ones((1, len(self.answers))))]
        for k in range(2, min(most, top) + 1):
            trials = [fit for fit in merged if fit.mixture.n_clusters == k]
            trials += [self._trial(self._split(best[-1].memberships)), self._trial(self._by_kmeans(k, k))]
            best.append(self._finish(max(trials, key=_RANK)))
            if np.argmax([fit.penalized_likelihood for fit in best]) < k - 2:
                break
        return best

    def _trial(self, start: Floats | Fit) -> Fit:
        return improve(self.answers, start, self.n_factors, _TRIAL_PASSES)

    def _finish(self, fit: Fit) -> Fit:
        finished = improve(self.answers, fit, self.n_factors, _FINAL_PASSES)
        return finished if finished.rank[0] else fit

    def _view(self, k: int, view: int) -> Floats:
        """The leading components as they are, sphered, or with the first all but gone, as it may be a habit."""
        scales = np.ones_like(self._spreads) if view % _N_VIEWS == 0 else 1 / self._spreads
        scales[0] *= 0.1 if view % _N_VIEWS == 2 else 1
        return np.ascontiguousarray((self._scores * scales)[:, : k + 1])

    def _by_kmeans(self, k: int, view: int) -> Floats:
        kmeans = KMeans(k, n_init=1, max_iter=10, effort=0, random_state=int(self.rng.integers(2**31)))
        return 0.95 * (kmeans.fit(self._view(k, view)).labels_ == np.arange(k)[:, None]) + 0.05 / k

    def _merging_down(self, top: int, bottom: int, view: int) -> Iterator[Fit]:
        """Too many classes miss no group. They are joined two at a time."""
        fit = self._trial(self._trial(self._by_kmeans(top, view)).memberships)
        yield fit
        for _ in range(top - bottom):
            yield (fit := self._trial(_merged(fit)))

    def _split(self, shares: Floats) -> Floats:
        """Halve the class in which the variables still hang together most, across the direction in which they do."""
        answers, cuts = self.answers, []
        for own in shares:
            means = answers.standardized @ own / (answers.known @ own + 1e-9)
            residuals = (answers.standardized - means[:, None]) * answers.known
            rows = own > 0.05
            covariances = (residuals[:, rows] * own[rows]) @ residuals[:, rows].T
            spreads = np.sqrt(np.maximum(covariances.diagonal(), 0.2 * own.sum() + 1e-9))
            np.fill_diagonal(covariances, 0)
            sizes, axes = largest_eigenpairs(covariances / np.outer(spreads, spreads), 1)
            cuts.append((own.sum() * (sizes[-1] - np.log1p(sizes[-1])), axes[:, -1] / spreads @ residuals > 0))
        widest = int(np.argmax([gain for gain, _ in cuts]))
        side = cuts[widest][1]
        return np.vstack([np.delete(shares, widest, axis=0), shares[widest] * side, shares[widest] * ~side])


def _merged(fit: Fit) -> Fit:
    """A start in which the two classes that share most rows are one."""
    shares = fit.memberships
    shared = (shares @ shares.T).astype(float) + 1e-30
    shared /= np.sqrt(np.outer(shared.diagonal(), shared.diagonal()))
    pair = list(divmod(int(np.triu(shared, 1).argmax()), len(shared)))
    return fit._replace(memberships=np.vstack([np.delete(shares, pair, axis=0), shares[pair].sum(axis=0)]))
