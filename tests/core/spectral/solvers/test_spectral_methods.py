import tracemalloc

import cvxpy
import numpy as np
import pytest
from scipy import sparse

from permlearn_core import InputError, spectral
from permlearn_core.spectral import Hankel
from permlearn_core.spectral.automata.automaton import STATISTICS


def problem(seed=0, length=2, statistic="string", size=5000):
    rng = np.random.default_rng(seed)
    target = spectral.random_automaton(4, 3, rng)
    basis = spectral.full_basis(target.alphabet, length)
    return target, Hankel.from_sample(target.sample(size, rng), basis, statistic)


@pytest.mark.parametrize("statistic", STATISTICS)
@pytest.mark.parametrize("seed", range(3))
def test_both_methods_recover_a_target_from_exact_statistics(statistic, seed):
    target, sampled = problem(seed)
    exact, error = Hankel.from_automaton(target, sampled.basis, statistic), spectral.L1Error(target)
    for rank in (4, 9):
        assert error(spectral.learn_svd(exact, rank)) < 1e-9
    solution = spectral.solve_convex(exact.H, exact.H_sigma, tau=1e-15)
    assert solution.rank == 4
    assert error(spectral.convex_automaton(exact, solution)) < 1e-6
    assert spectral.local_loss(exact, target) < 1e-25


def test_the_classic_hmm_method_needs_only_single_symbols():
    model = spectral.hmm([0.3, 0.7], [[0.9, 0.1], [0.4, 0.6]], [[0.2, 0.7, 0.1], [0.5, 0.1, 0.4]])
    learned = spectral.learn_svd(Hankel.from_automaton(model, spectral.full_basis("abc")), 2)
    np.testing.assert_allclose(learned.values_up_to(5), model.values_up_to(5))


def test_every_rank_from_one_factorisation_follows_the_formula():
    _, hankel = problem()
    method = spectral.SvdMethod(hankel)
    for rank in (1, 3, 6):
        V = np.linalg.svd(hankel.H)[2][:rank].T
        inverse = np.linalg.pinv(hankel.H @ V)
        direct = spectral.Automaton.from_arrays(
            hankel.H[0] @ V, inverse @ hankel.H_x @ V, inverse @ hankel.H[:, 0]
        )
        np.testing.assert_allclose(method.automaton(rank).values_up_to(3), direct.values_up_to(3), atol=1e-12)


def test_scaling_is_undone_by_both_methods():
    _, hankel = problem(length=1, statistic="substring")
    expected = spectral.learn_svd(hankel, 4).values_up_to(3)
    scaled = hankel.scaled()
    np.testing.assert_array_equal(scaled.counts, hankel.counts)
    np.testing.assert_allclose(spectral.learn_svd(scaled, 4).values_up_to(3), expected)
    solution = spectral.solve_convex(scaled.H, scaled.H_sigma, tau=1e-22)
    np.testing.assert_allclose(
        spectral.convex_automaton(scaled, solution).values_up_to(3), expected, rtol=1e-5
    )


@pytest.mark.parametrize("fraction", [0.3, 1e-2, 1e-4])
def test_the_convex_optimum_agrees_with_cvxpy(fraction):
    _, hankel = problem(length=1)
    H, H_sigma = 10 * hankel.H, 10 * hankel.H_sigma.toarray()
    tau = fraction * spectral.Relaxation(H, H_sigma).tau_max
    B = cvxpy.Variable((4, 12))
    optimum = cvxpy.Problem(
        cvxpy.Minimize(cvxpy.sum_squares(H @ B - H_sigma) + tau * cvxpy.normNuc(B))
    ).solve("CLARABEL")
    solution = spectral.solve_convex(H, H_sigma, tau, tolerance=1e-9)
    assert solution.objective == pytest.approx(optimum, rel=1e-5)
    np.testing.assert_allclose(solution.operators, B.value, atol=2e-3)


def test_each_gap_on_a_path_is_that_of_the_returned_operators():
    _, hankel = problem()
    H, H_sigma = hankel.H, hankel.H_sigma.toarray()
    relaxation = spectral.Relaxation(H, hankel.H_sigma)
    solutions = list(relaxation.path([*relaxation.taus(12), 2 * relaxation.tau_max]))
    assert (solutions[0].rank, solutions[1].rank > 0, solutions[-1].rank) == (0, True, 0)
    for solution in solutions:
        B, tau = solution.operators, solution.tau
        R = H_sigma - H @ B
        c = min(1, tau / (2 * np.linalg.norm(H.T @ R, 2)))
        objective = (R**2).sum() + tau * np.linalg.norm(B, "nuc")
        gap = 1 - (2 * c * np.vdot(R, H_sigma) - c**2 * (R**2).sum()) / objective
        assert solution.convergence.converged
        assert solution.convergence.error == pytest.approx(gap, abs=1e-8)
        full = spectral.Automaton.from_arrays(H[0], B.reshape(13, 3, 13).transpose(1, 0, 2), np.eye(13)[0])
        np.testing.assert_allclose(
            spectral.convex_automaton(hankel, solution).values_up_to(3), full.values_up_to(3), atol=1e-12
        )


def test_a_large_problem_of_low_rank_reaches_the_known_optimum():
    # With H = I, the optimum takes tau / 2 off each singular value. The rank jumps past the spare vectors.
    rng, values = (
        np.random.default_rng(0),
        np.concatenate([[9, 7, 5], np.linspace(3, 2, 30), np.full(117, 0.5)]),
    )
    left, right = (np.linalg.qr(rng.normal(size=(150, 150))).Q for _ in range(2))
    for solution in spectral.Relaxation(np.eye(150), left * values @ right).path([16, 12, 8, 3, 2], 1e-9):
        optimum = left * np.maximum(values - solution.tau / 2, 0) @ right
        assert solution.convergence.converged
        np.testing.assert_allclose(solution.operators, optimum, atol=1e-3)


@pytest.mark.parametrize("density", [0, 0.01])
def test_a_wide_sparse_problem_is_solved_without_making_it_dense(density):
    H_sigma = sparse.random_array((100, 100_000), density=density, format="csr", rng=0)
    values = np.sqrt(np.linalg.eigvalsh((H_sigma @ H_sigma.T).toarray()))[::-1]
    tau = values[1] + values[2] or 1.0
    tracemalloc.start()
    solution = spectral.solve_convex(np.eye(100), H_sigma, tau, tolerance=1e-12)
    right, peak = solution.right, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 100 * 100_000 / 2
    # With H = I, the optimum takes tau / 2 off each singular value of H_sigma.
    kept = values[values > tau / 2]
    np.testing.assert_allclose(solution.singular_values, kept - tau / 2, atol=1e-4)
    np.testing.assert_allclose(H_sigma @ right.T, solution.left * kept, atol=1e-4)


def test_results_cannot_be_changed_in_place():
    target, hankel = problem()
    learned, solution = spectral.learn_svd(hankel, 2), spectral.solve_convex(hankel.H, hankel.H_sigma, 1e-4)
    for array in (target.operators, learned.initial, hankel.H, hankel.singular_values, solution.left):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


def test_a_solver_out_of_steps_says_so():
    _, hankel = problem()
    assert not spectral.solve_convex(hankel.H, hankel.H_sigma, 1e-6, most_steps=2).convergence.converged
    assert not spectral.descend(hankel, 3, most_steps=1).convergence.converged


def test_descent_starts_at_the_svd_solution_and_never_climbs():
    _, hankel = problem()
    method, descent = spectral.SvdMethod(hankel, 3), spectral.descend(hankel, 3)
    assert descent.losses[0] == pytest.approx(
        spectral.local_loss(hankel, method.automaton(3), method.projection)
    )
    assert (np.diff(descent.losses) <= 0).all()
    assert descent.losses[-1] < 0.99 * descent.losses[0]
    V, model = descent.projection, descent.automaton
    np.testing.assert_allclose(V.T @ V, np.eye(3), atol=1e-12)
    by_hand = ((hankel.H @ V @ model.operators - hankel.H_x @ V) ** 2).sum()
    by_hand += ((hankel.H @ V @ model.final - hankel.H[:, 0]) ** 2).sum()
    assert descent.losses[-1] == pytest.approx(by_hand)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda hankel: spectral.learn_svd(hankel, 14), "rank 14 is above 13"),
        (lambda hankel: spectral.solve_convex(hankel.H, hankel.H_sigma, -1), "tau"),
        (lambda hankel: spectral.solve_convex(hankel.H, np.ones((2, 2)), 1), "same number of rows"),
        (lambda hankel: spectral.solve_convex([[1e200]], [[1]], 1), "Scale them down"),
        (lambda hankel: spectral.solve_convex([[1, np.nan]], [[1]], 1), r"H has NaN at \(0, 1\)"),
    ],
)
def test_bad_arguments_are_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call(problem()[1])
