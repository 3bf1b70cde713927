# Prints the least CPU seconds that ape takes to read FILE, given FORMAT and REPEATS.

arguments <- commandArgs(trailingOnly = TRUE)
read <- if (arguments[2] == "nexus") ape::read.nexus else ape::read.tree

# The clock counts milliseconds, so a small file is read until a tenth of a second has passed.
seconds <- function() {
  cpu <- function() sum(proc.time()[c("user.self", "sys.self")])
  start <- cpu()
  readings <- 0
  while (cpu() - start < 0.1) {
    read(arguments[1])
    readings <- readings + 1
  }
  (cpu() - start) / readings
}

cat(min(replicate(as.integer(arguments[3]), seconds())), "\n")
