import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multiclass import OutputCodeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from tests.graphs import planted
from whichnode import InputError, Learner
from whichnode.models import Labels, as_model

GRAPH, TRUTH = planted()


@pytest.mark.parametrize(
    "classifier",
    [
        LogisticRegression(),
        LinearSVC(),
        SVC(),
        KNeighborsClassifier(),
        OutputCodeClassifier(LogisticRegression(), code_size=4),
        make_pipeline(StandardScaler(), RandomForestClassifier(10)),
    ],
    ids=lambda classifier: type(classifier).__name__,
)
def test_any_classifier_learns_repeatably_and_is_left_untouched(classifier):
    before, results = repr(vars(classifier)), []
    for _ in range(2):
        learner = Learner(GRAPH, "margin", classifier)
        for count in 2, 15:
            learner.tell({node: "abc"[TRUTH[node]] for node in range(count)})
            assert len(learner.ask(3)) == 3
        results.append(learner.predict())
    assert np.array_equal(results[0].probabilities, results[1].probabilities)
    assert (results[0].labels == np.array(list("abc"))[TRUTH]).mean() > 0.85
    assert repr(vars(classifier)) == before


@pytest.mark.parametrize("classifier", [LogisticRegression(), KNeighborsClassifier(1)])
def test_weights_decide_between_two_labels_of_a_node(classifier):
    for weights, expected in ([1, 1, 0.01, 0.99], 1), ([1, 1, 0.99, 0.01], 0):
        labels = Labels(np.array([0, 1, 2, 2]), np.array([0, 1, 0, 1]), 2, weights=np.array(weights))
        assert as_model(classifier).fit(GRAPH, labels, 0).probabilities(np.array([2])).argmax() == expected


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Ridge(), r"no classifier \(regressor"),
        (KMeans(2), r"no classifier \(clusterer"),
        (StandardScaler(), r"no classifier \(transformer"),
        (SVC, r"instance: SVC\(\)"),
        (3, "is no model"),
        ("gat", "Choose from: bayes"),
    ],
)
def test_what_is_no_classifier_is_refused(model, message):
    with pytest.raises(InputError, match=message):
        Learner(GRAPH, model=model)
