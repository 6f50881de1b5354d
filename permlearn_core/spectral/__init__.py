"""Spectral learning of weighted automata: by SVD, and by a convex relaxation."""

from permlearn_core.spectral.automata.automaton import Automaton
from permlearn_core.spectral.automata.distance import L1Error
from permlearn_core.spectral.automata.hmm import hmm
from permlearn_core.spectral.automata.targets import random_automaton, random_hmm
from permlearn_core.spectral.findings.chain import learn_chain
from permlearn_core.spectral.findings.groups import compare_groups
from permlearn_core.spectral.findings.outlook import look_ahead
from permlearn_core.spectral.findings.overview import summarise
from permlearn_core.spectral.findings.states import find_states, label_states
from permlearn_core.spectral.findings.surprise import find_unusual
from permlearn_core.spectral.findings.types import find_types
from permlearn_core.spectral.fitting.fit import fit
from permlearn_core.spectral.fitting.methods import METHODS
from permlearn_core.spectral.fitting.methods.ngram import learn_ngram
from permlearn_core.spectral.fitting.scorecard import (
    Scored,
    hold_out,
    score,
    scorecard,
)
from permlearn_core.spectral.fitting.selection import Curve, Fit
from permlearn_core.spectral.hankel.bases import (
    Basis,
    BasisRecipe,
    frequent_basis,
    full_basis,
    random_basis,
    strings_up_to,
)
from permlearn_core.spectral.hankel.blocks import Hankel
from permlearn_core.spectral.models.base import UNSEEN_PROBABILITY, Model
from permlearn_core.spectral.models.evaluation import Evaluation
from permlearn_core.spectral.models.hidden import HiddenStateModel
from permlearn_core.spectral.models.mixture import Mixture
from permlearn_core.spectral.models.ngram import NgramModel
from permlearn_core.spectral.models.spectral import SpectralModel
from permlearn_core.spectral.models.storage import load_model
from permlearn_core.spectral.readers.sequences import inspect_sequences, read_sequences
from permlearn_core.spectral.sample import END, RARE, START, Sample, spell
from permlearn_core.spectral.solvers.baum_welch import Training, baum_welch
from permlearn_core.spectral.solvers.local_loss import Descent, descend, local_loss
from permlearn_core.spectral.solvers.relaxation import (
    ConvexSolution,
    Relaxation,
    convex_automaton,
    solve_convex,
)
from permlearn_core.spectral.solvers.svd import SvdMethod, learn_svd

__all__ = [
    "END",
    "METHODS",
    "RARE",
    "START",
    "UNSEEN_PROBABILITY",
    "Automaton",
    "Basis",
    "BasisRecipe",
    "ConvexSolution",
    "Curve",
    "Descent",
    "Evaluation",
    "Fit",
    "Hankel",
    "HiddenStateModel",
    "L1Error",
    "Mixture",
    "Model",
    "NgramModel",
    "Relaxation",
    "Sample",
    "Scored",
    "SpectralModel",
    "SvdMethod",
    "Training",
    "baum_welch",
    "compare_groups",
    "convex_automaton",
    "descend",
    "find_states",
    "find_types",
    "find_unusual",
    "fit",
    "frequent_basis",
    "full_basis",
    "hmm",
    "hold_out",
    "inspect_sequences",
    "label_states",
    "learn_chain",
    "learn_ngram",
    "learn_svd",
    "load_model",
    "local_loss",
    "look_ahead",
    "random_automaton",
    "random_basis",
    "random_hmm",
    "read_sequences",
    "score",
    "scorecard",
    "solve_convex",
    "spell",
    "strings_up_to",
    "summarise",
]
