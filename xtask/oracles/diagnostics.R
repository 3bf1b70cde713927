# Writes the fixtures that pin skyshoe-stats to the R packages posterior and loo.
#
#     Rscript xtask/oracles/diagnostics.R crates/stats/tests/fixtures
#
# Each fixture line is a case, a field and that field's numbers, separated by spaces.

directory <- commandArgs(trailingOnly = TRUE)[1]
set.seed(1)

line <- function(case, field, values) {
  numbers <- ifelse(is.na(values), "NaN", sprintf("%.15g", values))
  paste(case, field, paste(numbers, collapse = " "))
}

# Rounding keeps the files small. The expected values come from the rounded numbers.
shorten <- function(x) array(as.numeric(sprintf("%.5g", x)), dim(x))

autoregressive <- function(draws, chains, correlation) {
  noise <- matrix(rnorm(draws * chains), draws)
  matrix(stats::filter(noise, correlation, method = "recursive"), draws)
}

chains <- list(
  independent = autoregressive(256, 4, 0),
  odd = autoregressive(201, 3, 0.6),
  ties = round(autoregressive(151, 4, 0.5) * 2),
  antithetic = autoregressive(200, 2, -0.85),
  sticky = autoregressive(700, 2, 0.995),
  one_chain = autoregressive(333, 1, 0.3),
  heavy_tails = matrix(rcauchy(400), 100),
  unequal_spread = autoregressive(100, 4, 0) %*% diag(c(1, 1, 1, 4)),
  frozen = cbind(autoregressive(100, 3, 0), 0.1),
  short = autoregressive(9, 2, 0),
  two_values = matrix(rbinom(200, 1, 0.3), 100)
)

summarise_chains <- function(case) {
  x <- shorten(chains[[case]])
  expected <- suppressWarnings(list(
    moments = c(mean(x), sd(x)),
    quantiles = quantile(x, c(0.025, 0.25, 0.5, 0.75, 0.975)),
    r_hat = posterior::rhat(x),
    ess = c(posterior::ess_bulk(x), posterior::ess_tail(x)),
    ess_other = c(posterior::ess_mean(x), posterior::ess_quantile(x, 0.3)),
    mcse = c(posterior::mcse_mean(x), posterior::mcse_median(x))
  ))
  fields <- c(list(rows = ncol(x), values = x), expected)
  mapply(line, case, names(fields), fields)
}

# Normal observations, the last of them an outlier, under posteriors of differing width.
observations <- c(rnorm(7), 5)
log_likelihoods <- function(draws, spread) {
  means <- rnorm(draws, mean(observations), spread)
  shorten(outer(means, observations, function(m, y) dnorm(y, m, log = TRUE)))
}
models <- list(
  narrow = log_likelihoods(400, 0.3),
  wide = log_likelihoods(100, 1),
  few_draws = log_likelihoods(15, 0.3)
)

cross_validate <- function(x) suppressWarnings(loo::loo(x, r_eff = rep(1, ncol(x))))

summarise_model <- function(case) {
  x <- models[[case]]
  waic <- suppressWarnings(loo::waic(x))$estimates
  loo <- cross_validate(x)
  fields <- list(
    rows = ncol(x),
    values = x,
    waic = c(waic["waic", ], waic["p_waic", 1]),
    loo = c(loo$estimates["looic", ], loo$estimates["p_loo", 1]),
    pareto_k = loo$diagnostics$pareto_k
  )
  mapply(line, case, names(fields), fields)
}

pair <- lapply(models[c("narrow", "wide")], cross_validate)
behind <- loo::loo_compare(pair)["wide", ]
elpd <- sapply(pair, function(fit) fit$pointwise[, "elpd_loo"])
comparison <- c(
  line("wide", "minus_narrow", c(-2 * behind["elpd_diff"], 2 * behind["se_diff"])),
  line("wide", "weights", as.numeric(loo::pseudobma_weights(elpd, BB = FALSE)))
)

save <- function(package, lines) {
  origin <- paste("# From", package, packageVersion(package), "by xtask/oracles/diagnostics.R")
  writeLines(c(origin, lines), file.path(directory, paste0(package, ".txt")))
}
save("posterior", unlist(lapply(names(chains), summarise_chains)))
save("loo", c(unlist(lapply(names(models), summarise_model)), comparison))
