"""Finding a class: the yield beside greedy scikit-learn loops, the intervals, the advice, and the speed."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from benchmarks import generated, rivals
from benchmarks.data import load, load_table
from benchmarks.protocol import run_parts, settings
from benchmarks.publish import table
from benchmarks.speed import shown, timed
from benchmarks.trust import wilson_width
from whichnode import Assessment, Graph, Learner, draw_audit, draw_by_score
from whichnode.progress import track

TABLES = ["amazon_fraud", "amlsim", "reddit_banned"]
GRAPHS = ["amazon_fraud", "amlsim", "coauthor_cs", "lastfm_asia", "cora", "amazon_photo"]
PEERS = {
    "logistic": [rivals.logistic(1), rivals.logistic(10), rivals.logistic(100)],
    "forest": [rivals.forest],
}
PATIENCE = 4  # reviews for each member, after which a search for 80% is given up
AUDIT = 100


class Search:
    """The nodes with a known label are searched for one class. While tuning, only the pool is."""

    def __init__(self, name, seed):
        data = load_table(name) if name in TABLES else load(name)
        self.graph, self.truth, self.seed = data.graph, data.truth, seed
        self.nodes = data.pool if settings.tune else np.union1d(data.pool, data.test)
        counts = pd.Series(self.truth[self.nodes]).value_counts()
        rarest = counts[counts >= 50].index[::-1][: 1 if len(counts) == 2 else 2]
        self.sought = int(rarest[seed % len(rarest)])
        self.members = int(counts[self.sought])
        self.batch = max(10, self.members // 50)
        self.learner = Learner(self.graph, classes=[self.sought], candidates=self.nodes, seed=seed)

    def answer(self, nodes):
        self.learner.tell({node: self.truth[node] for node in nodes})
        return nodes

    def find(self, n):
        for done in range(0, n, self.batch):
            self.answer(self.learner.ask(min(self.batch, n - done), find=self.sought))

    def is_member(self, nodes):
        return self.truth[nodes] == self.sought

    def start(self):
        """One member and one other node."""
        rng, members = np.random.default_rng(self.seed), self.is_member(self.nodes)
        return [int(rng.choice(self.nodes[side])) for side in (members, ~members)]

    def ours(self, reviewed):
        self.answer(reviewed[len(self.learner.labels) :])
        return self.learner.ask(self.batch, find=self.sought)

    def greedy(self, model, reviewed):
        rows, rest = rivals.own_and_neighbours(self.graph), np.setdiff1d(self.nodes, reviewed)
        fitted = model(self.seed).fit(rows[reviewed], self.is_member(reviewed))
        return rest[np.argsort(-fitted.predict_proba(rows[rest])[:, 1])[: self.batch]].tolist()

    def outcome(self, ask):
        """The percentage found after as many reviews as members, and the reviews wasted on the way to 80%."""
        reviewed, most = self.start(), 0.8 * self.members
        while len(reviewed) < self.members * (PATIENCE if self.is_member(reviewed).sum() < most else 1):
            reviewed += ask(reviewed)
        found = self.is_member(reviewed).cumsum()
        needed = min(np.searchsorted(found, most) + 1, len(found))
        return 100 * found[self.members - 1] / self.members, needed - found[needed - 1]


def searches(name, seeds):
    return (Search(name, seed) for seed in track(range(settings.seeds or seeds), name))


def yields():
    lines = []
    for name in GRAPHS:
        seeds = 4 if name in TABLES else 10
        results = [np.mean([each.outcome(each.ours) for each in searches(name, seeds)], axis=0)]
        for models in PEERS.values():
            runs = [
                [each.outcome(partial(each.greedy, model)) for each in searches(name, seeds)]
                for model in models
            ]
            shares, wasted = np.mean(runs, axis=1).T
            results.append((shares.max(), wasted.min()))
        shares, wasted = np.transpose(results)
        lines.append([name, *(f"{share:.1f}" for share in shares), *(f"{count:,.0f}" for count in wasted)])
    header = ["Graph", "Found: whichnode", *PEERS, "Wasted: whichnode", *PEERS]
    return {"yields": table(header, lines)}


def first():
    def reviews(search):
        while search.sought not in search.learner.seen_classes:
            search.answer(search.learner.ask(10, find=search.sought))
        by_chance = (len(search.nodes) + 1) / (search.members + 1)
        return search.learner.hits(search.sought).index(True) + 1, by_chance

    means = {name: np.mean([reviews(each) for each in searches(name, 40)], axis=0) for name in GRAPHS}
    means["**mean**"] = np.mean(list(means.values()), axis=0)
    lines = [[name, f"{ours:.1f}", f"{random:.1f}"] for name, (ours, random) in means.items()]
    return {"first": table(["Graph", "whichnode", "Random"], lines)}


def judged(search, audited=(), scored=None):
    """Whether each interval holds the truth, and the width of that for the members left."""
    tally = Assessment(search.learner, audited, scored=scored).census.tally(search.sought)
    rest = search.learner.pool().nodes
    members, predicted = search.is_member(rest), search.learner.predict(rest).labels == search.sought
    right = (members & predicted).sum()
    truths = {
        "left": members.sum(),
        "precision": right / max(predicted.sum(), 1),
        "recall": right / max(members.sum(), 1),
    }
    held = {
        name: found.low <= truth <= found.high
        for name, truth in truths.items()
        if (found := getattr(tally, name))
    }
    if not members.any():
        held.pop("recall", None)
    plain = len(rest) * wilson_width(members.mean(), AUDIT)
    return held | ({"width": tally.left.high - tally.left.low, "plain": plain} if tally.left else {})


def audited_search(search):
    """0 or 60 picks, up to as many finds as members, an audit, and in every other project 60 more finds."""
    picks, finds, later = list(product((0, 60), (0.1, 0.5, 1), (0, 60)))[search.seed // 3 % 12]
    search.answer(search.start())
    search.answer(search.learner.ask(picks))
    search.find(min(int(finds * search.members), 500))
    before, results = search.learner, {}
    for kind in "scored", "uniform":
        search.learner = before.copy()
        drawn = draw_by_score(before, AUDIT, search.sought) if kind == "scored" else draw_audit(before, AUDIT)
        search.answer(drawn)
        search.find(later)
        results[kind] = judged(search, scored=drawn) if kind == "scored" else judged(search, drawn)
    return results["scored"] | {f"uniform {name}": value for name, value in results["uniform"].items()}


def intervals():
    runs = {
        name: pd.DataFrame(map(audited_search, searches(name, 36))).astype(float)
        for name in [*GRAPHS, "reddit_banned"]
    }
    runs["**all**"] = pd.concat(runs.values())
    lines = []
    for name, results in runs.items():
        means = results.mean()
        covered = [
            f"{means[figure]:.0%}" if figure in means else ""
            for figure in ("left", "precision", "recall", "uniform left")
        ]
        widths = [f"{means[width]:,.0f}" for width in ("width", "uniform width", "plain")]
        lines.append([name, 2 * len(results), *covered, *widths])
    header = ["Graph", "Projects", "Covered: left", "precision", "recall", "left, uniform"]
    return {"intervals": table([*header, "Width: by score", "uniform", "uniform, by Wilson"], lines)}


def stops(search, most=3000):
    """For the advice and for buscarpy's test: the reviews until it says that 90% are found, and the truth."""
    from buscarpy import calculate_h0

    def until(step):
        search.learner = start.copy()
        while len(search.learner.labels) < most and len(search.learner.pool()):
            if step():
                return len(search.learner.labels), search.is_member(
                    list(search.learner.answers)
                ).sum() >= 0.9 * search.members
        return np.nan, np.nan

    def advised():
        search.find(80)
        scored.update(search.answer(draw_by_score(search.learner, 20, search.sought)))
        return Assessment(search.learner, scored=scored).search(search.sought).stop

    def tested():
        search.find(100)
        return calculate_h0(search.is_member(list(search.learner.answers)) * 1, len(search.nodes), 0.9) < 0.1

    search.answer(search.start())
    search.batch, start, scored = 20, search.learner, {}
    return *until(advised), *until(tested)


def stopping():
    lines = []
    for name in [*GRAPHS, "reddit_banned"]:
        runs = pd.DataFrame(map(stops, searches(name, 2 if name in TABLES else 6))).astype(float)
        line = [name, len(runs)]
        for reviews, true in (runs[0], runs[1]), (runs[2], runs[3]):
            line += [reviews.count(), int(true.sum()), f"{reviews.mean():,.0f}" if reviews.count() else ""]
        lines.append(line)
    header = ["Graph", "Runs", "Advice: stops", "true", "reviews", "buscarpy: stops", "true", "reviews"]
    return {"stopping": table(header, lines)}


def round_times(learner, answer, rounds=30, **goal):
    """The median and the mean time to tell 10 answers and ask for 10 more."""

    def round(batch):
        learner.tell({node: answer(node) for node in batch})
        return learner.ask(10, **goal)

    batch, times = learner.ask(10, **goal), []
    for _ in range(rounds):
        seconds, batch = timed(partial(round, batch))
        times.append(seconds)
    return [shown(np.median(times)), shown(np.mean(times))]


def speed():
    adjacency, features, truth = generated.planted(1_000_000, 5_000_000, 64, 10)
    graph, lines = Graph(adjacency, features), []
    for title, goal in {"Finding": {"find": 0}, "Labelling everything": {}}.items():
        learner = Learner(graph)
        learner.tell({node: truth[node] for node in [*range(20), int(truth.argmin())]})
        lines.append([title, *round_times(learner, truth.__getitem__, **goal)])
    return {"speed": table(["Goal", "A round: median", "mean"], lines)}


def main():
    run_parts(__doc__, "finding.md", [yields, first, intervals, stopping, speed])
