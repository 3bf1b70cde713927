# Writes the fixtures that pin skyshoe-sequence's likelihoods to phangorn's.
# Usage: Rscript xtask/oracles/sequence_likelihood.R crates/sequence/tests/fixtures
suppressMessages(library(phangorn))
folder <- commandArgs(trailingOnly = TRUE)[1]
write_table <- function(table, name) {
  write.table(table, file.path(folder, name), sep = "\t", quote = FALSE, row.names = FALSE)
}
set.seed(1)

# A simulated alignment with every ambiguity code, on a tree with serial tips.
tree <- rtree(12, br = function(n) round(runif(n, 0.05, 4), 3))
clock_rate <- 0.02
substitutions <- tree
substitutions$edge.length <- tree$edge.length * clock_rate
part <- function(rate) as.character(simSeq(substitutions, l = 100, Q = c(1, 5, 1, 1, 5, 1), rate = rate))
cells <- cbind(part(0.05), part(1), part(3))
codes <- c("r", "y", "m", "k", "s", "w", "b", "d", "h", "v", "n", "?", "-")
cells[sample(length(cells), 20 * length(codes))] <- codes
data <- phyDat(cells)

depths <- node.depth.edgelength(tree)
nodes <- seq_along(depths)
write_table(data.frame(
  parent = tree$edge[match(nodes, tree$edge[, 2]), 1] - 1,
  age = round(max(depths) - depths, 3),
  label = c(tree$tip.label, rep("", tree$Nnode)),
  sequence = c(apply(cells[tree$tip.label, ], 1, paste, collapse = ""), rep("", tree$Nnode))
), "nodes.tsv")

uneven <- c(0.35, 0.15, 0.2, 0.3)
processes <- list(
  jc = list(Q = rep(1, 6), bf = rep(0.25, 4)),
  hky = list(Q = c(1, 7, 1, 1, 7, 1), bf = uneven),
  gtr = list(Q = c(0.7, 4, 1.3, 0.2, 9, 1), bf = uneven)
)
cases <- expand.grid(model = names(processes), shape = c(NA, 0.01, 0.3, 40), invariant = c(0, 0.25))
cases$log_likelihood <- mapply(function(model, shape, invariant) {
  fit <- pml(substitutions, data, Q = processes[[model]]$Q, bf = processes[[model]]$bf,
             k = if (is.na(shape)) 1 else 4, shape = if (is.na(shape)) 1 else shape, inv = invariant)
  sprintf("%.9f", fit$logLik)
}, as.character(cases$model), cases$shape, cases$invariant)
write_table(cases, "phangorn.tsv")

# Gamma categories by medians, rescaled to a mean of 1.
shapes <- c(0.01, 0.05, 0.35, 1, 7, 900)
medians <- t(sapply(shapes, function(shape) {
  rates <- qgamma((1:4 - 0.5) / 4, shape)
  rates / mean(rates)
}))
write_table(data.frame(shape = shapes, rate = medians), "medians.tsv")
