"""What a learner pays: motifs, made-up streams and adversaries."""
