"""A student's learner: what `play` refuses, and what `check_learner` explains."""

import numpy as np
import pytest

from permlearn_core import InputError
from permlearn_core.permutations import Learner, RandomLosses, Shape, balance, check_learner, play


class Student(Learner):
    def __init__(self, n):
        self.n, self.weights = n, np.full((n, n), 1 / n)

    def predict(self):
        return self.weights

    def update(self, loss):
        self.weights = balance(self.weights * np.exp(-loss)).matrix


class Fixed(Learner):
    any_shape = True

    def __init__(self, n, later):
        super().__init__(n)
        self.now, self.later = self.shape.even_weights()[: self.n], later

    def predict(self):
        return self.now

    def update(self, loss):
        self.now = self.later


@pytest.mark.parametrize(
    ("shape", "prediction", "message"),
    [
        (2, np.zeros((2, 2)), "permutations: row 1 sums to 0, not 1"),
        (2, [[1, 0], [1, 0]], "column 1 sums to 2, more than 1"),
        (2, [[2, -1], [-1, 2]], "negative entry at row 1, column 2"),
        (2, np.full((2, 2), np.nan), "NaN at row 1, column 1"),
        (2, np.full((2, 2), np.inf), "infinite entry"),
        (2, [1, 0], "2-dimensional"),
        (2, None, "2-dimensional"),
        (Shape(2, 2, 2, [(0, 1)]), [[0, 1], [0, 1]], "assignments: it has weight on the forbidden pair"),
    ],
)
def test_play_refuses_a_prediction_of_the_wrong_kind_and_names_the_trial(shape, prediction, message):
    with pytest.raises(InputError) as refusal:
        play(Fixed(shape, prediction), RandomLosses(shape, 3))
    assert refusal.value.on_screen.startswith("In trial 2, Fixed's prediction is not a mixture of ")
    assert message in refusal.value.on_screen


def test_a_learner_of_mappings_may_let_items_collide():
    learner = Fixed(2, [[1, 0], [1, 0]])
    learner.comparator = "mapping"
    assert play(learner, [np.eye(2), np.eye(2)]).expected_loss.tolist() == [1, 1]


class InPlace(Student):
    def update(self, loss):
        self.weights[:] = balance(self.weights * np.exp(-loss)).matrix


class Unseeded(Student):
    luck = np.random.default_rng(0)

    def update(self, loss):
        super().update(loss * self.luck.random())


class Boastful(Student):
    def bound(self, best_losses):
        return 0 * best_losses


class Stubborn(Student):
    def draw(self, rng, leading=0):
        return Student(self.n).draw(rng, leading)


class Broken(Student):
    def update(self, loss):
        return 1 / 0


def test_a_learner_with_only_predict_and_update_passes():
    assert check_learner(Student)


def test_writing_to_a_prediction_does_not_lower_the_bill():
    losses = RandomLosses(3, 5)
    assert (play(InPlace(3), losses).expected_loss == play(Student(3), losses).expected_loss).all()


@pytest.mark.parametrize(
    ("learner", "promise", "explanation"),
    [
        (InPlace, "leaves its predictions alone", "Return a copy"),
        (Unseeded, "repeats", "predicted differently"),
        (Boastful, "keeps its bound", "over its bound 0"),
        (Stubborn, "draws as predicted", "but `draw` put it there"),
        (Broken, "plays", "ZeroDivisionError"),
        (lambda n: Fixed(n, np.zeros((2, 2))), "plays", "In trial 2"),
    ],
)
def test_each_failure_is_explained(learner, promise, explanation):
    report = check_learner(learner)
    assert not report
    assert list(report.failures) == [promise]
    assert explanation in repr(report)
