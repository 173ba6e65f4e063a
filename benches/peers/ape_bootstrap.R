# ape's NJ tree on K80 distances, with support: ALIGNMENT REPLICATES THREADS TREE.
library(ape)
args <- commandArgs(trailingOnly = TRUE)
alignment <- as.matrix(read.FASTA(args[1]))
build <- function(columns) nj(dist.dna(columns, model = "K80"))
tree <- build(alignment)
replicates <- as.integer(args[2])
set.seed(1)
counts <- boot.phylo(tree, alignment, build, B = replicates, quiet = TRUE, mc.cores = as.integer(args[3]))
tree$node.label <- 100 * counts / replicates
write.tree(tree, args[4])
