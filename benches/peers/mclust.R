# Clusters plink2's PCs by all of mclust's models, with up to 20 clusters: mclust.R EIGENVEC OUT
suppressPackageStartupMessages(library(mclust))
paths <- commandArgs(trailingOnly = TRUE)
set.seed(1)
scores <- read.delim(paths[1])
fit <- Mclust(scores[startsWith(names(scores), "PC")], G = 1:20, verbose = FALSE)
writeLines(as.character(fit$classification), paths[2])
