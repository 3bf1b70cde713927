//! Markov random field priors for log population size.
