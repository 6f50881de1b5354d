"""Every term that the dashboard uses, defined once, for the reference page and for the controls' help."""

from collections.abc import Mapping

GLOSSARY = {
    "Permutations": {
        "Adversary": "A source of losses that sees the learner's matrix W before it chooses each one.",
        "Balancing": "Scaling the rows and columns of a matrix until they all sum to 1, or to other targets.",
        "Bandit": "A learner that sees the losses of only the cells that it chose.",
        "Birkhoff polytope": "The set of all doubly stochastic matrices. Its corners are the permutations.",
        "Bottleneck": "The smallest entry on a matching, and so the most of it that can be peeled off.",
        "Bound": "The most regret that a learner's theorem allows on these losses.",
        "Camp": "A group of trials, such as voters, that holds an order of its own.",
        "Decomposition": "A doubly stochastic matrix written as a weighted sum of permutations, its terms.",
        "Doubly stochastic": "Having no negative entry, with every row and every column summing to 1.",
        "Fixed share": "Mixing a little of the uniform matrix into W after each trial, so as to follow a "
        "target that moves.",
        "Follow the leader": "Predicting the permutation with the least loss so far.",
        "Forbidden pair": "An item and a place that no assignment may put together. Its weight is 0.",
        "Half-step": "Dividing every row by its sum, or every column. Sinkhorn's method alternates the two.",
        "Hedge": "Keeping a weight for each of the n! permutations, and drawing in proportion to it.",
        "Item": "One of the n things to be put in order. Items are the rows of a matrix, and positions its "
        "columns.",
        "Kemeny order": "The order that goes against the fewest of the trials' pairwise preferences.",
        "Learner": "A rule for predicting a permutation from the losses so far.",
        "Learning rate": "η (eta): how hard a loss pushes. Each weight is multiplied by exp(−η × loss).",
        "Loss matrix": "What each item would cost in each position in one trial, from 0 to 1. A permutation "
        "pays the sum of its cells.",
        "Matching": "One positive cell from each row and each column: a permutation that avoids the zeros.",
        "Motif": "The rule that turns a ranking into a loss matrix, by pricing each position for an item "
        "whose true position is known.",
        "Noise": "How far each ranking strays from the hidden one: 0 repeats it, and 1 is pure chance.",
        "PermELearn": "The learner that multiplies W by exp(−η × loss), cell by cell, and balances it.",
        "Permutation": "An order of the items, written as the position of each in turn, counted from 1.",
        "Plackett-Luce": "A model that picks the winner with a chance in proportion to exp(strength), then "
        "the runner-up from the rest, and so on.",
        "Place": "A column of the matrix: a position in a ranking, or a shift or room with several seats.",
        "Regret": "The learner's total expected loss, less that of the best fixed permutation in hindsight.",
        "Relative entropy": "D(U, W): how far W is from U. It is 0 when they are equal, and never negative.",
        "Tracking": "Mixing leaders of long and short memory with PermELearn, each trusted by how little it "
        "has lost.",
        "Trial": "One round: the learner draws a permutation, sees the loss matrix, pays and updates.",
        "Weight matrix": "A matrix with no negative entry. Once balanced it is W, the chance of each "
        "item in each position.",
    },
    "Spectral learning": {
        "Basis": "The prefixes and suffixes that name the Hankel block's rows and columns. The empty "
        "string, ε, is always among them.",
        "Complete basis": "A basis whose block has the rank of the whole Hankel matrix, so that no state is "
        "missed.",
        "Context": "The symbols that have just occurred. They may have come anywhere in a sequence, unless "
        "they are taken as its whole beginning.",
        "Convex relaxation": "Learning the operators by least squares, with a price on their nuclear norm "
        "in place of a limit on the number of states.",
        "Cut off": "A sequence that stops because the record does, such as a career at the end of a study. "
        "No model should learn to end there.",
        "Duality gap": "A certificate of how far the convex solver's answer can be from the optimum.",
        "EM": "Expectation maximisation, or Baum-Welch: climbing the likelihood of an HMM from a first "
        "guess. It can stop at a local optimum.",
        "Hankel block": "A table with a row for each prefix and a column for each suffix. A cell holds the "
        "statistic of the two joined together.",
        "Held-out data": "Sequences kept back from learning. Validation data chooses the settings, and test "
        "data scores the result.",
        "Hidden states": "Situations that cannot be seen, each of which makes some symbols likely. A "
        "sequence moves from one to another.",
        "HMM": "A hidden Markov model: an unseen state moves at random, and gives out a symbol at each step.",
        "In hindsight": "Chosen by the true error, which only someone who knows the target can do.",
        "L1 error": "The sum of |learned − true| over all strings up to a length.",
        "Local loss": "The squared error with which an automaton explains the Hankel blocks.",
        "Likeliest path": "The one run of hidden states that best explains a whole sequence. Taking each "
        "event's likeliest state gets more events right, but may make an impossible move.",
        "Model": "A rule that gives each sequence a probability. Each method learns one from the sample.",
        "N-gram": "A model that predicts each symbol from counts of what followed the few before it.",
        "Negative probability": "A learned value below 0, which the spectral methods do not rule out. For "
        "scoring, each next symbol's chance is raised to a small floor.",
        "Nuclear norm": "The sum of a matrix's singular values: a convex stand-in for its rank.",
        "Operator": "The matrix by which one symbol moves an automaton's state.",
        "Perplexity": "How many equally likely symbols would be as hard to guess among. Lower is better.",
        "Prefix": "The beginning of a string, as a suffix is its end. Either may be the empty string.",
        "Rank": "The number of singular values that are not 0. The Hankel matrix's rank is the least number "
        "of states that can compute it.",
        "Sample": "The strings to learn from. The larger it is, the less noise there is in the Hankel block.",
        "Singular value": "The strength of one independent direction in a matrix.",
        "State": "One of the numbers that an automaton carries from symbol to symbol, as its only memory.",
        "Statistic": "What a cell of the Hankel block measures about its string.",
        "SVD method": "Learning the operators from the Hankel block's strongest directions, one a state.",
        "Symbol": "One letter of the alphabet from which strings are made.",
        "Target": "What makes the strings. A random target is known, so errors against it are exact.",
        "Tau": "τ: the price on the nuclear norm. A larger τ regularises more, and leaves fewer states.",
        "Types": "Groups of sequences that behave differently throughout, or that take different courses.",
        "Weighted automaton": "An initial vector, an operator for each symbol and a final vector. Their "
        "product along a string is its value.",
    },
    "The dashboard": {
        "File format": "How a file's bytes become a table of cells. It is worked out from the file, unless "
        "you say otherwise.",
        "Filter": "Keeping a part of a file's rows, trials or items. The file itself is not changed.",
        "Layout": "What one row of a file stands for, such as a whole ranking or a single event.",
        "Presenter mode": "Large type for a projector, with the controls tucked away.",
        "Seed": "The number that fixes every random choice. The same seed gives the same result.",
    },
}
_MEANINGS = {term: meaning for terms in GLOSSARY.values() for term, meaning in terms.items()}


def explain(term: str, note: str = "", options: Mapping[str, str] | None = None) -> str:
    """A control's help: the term's definition, a note on this control, and what each option means."""
    listed = "\n".join(f"- **{label}**: {meaning}" for label, meaning in (options or {}).items())
    return "\n\n".join(filter(None, [f"**{term}.** {_MEANINGS[term]}", note, listed]))
