# Rscript baseline.R DATA SPLITS METHOD
# Prints the processor seconds that R takes to fit the cuts of one split, and the mean accuracy of
# add-one naive Bayes on those cuts. Only the cuts are timed.

arguments <- commandArgs(trailingOnly = TRUE)
data <- read.csv(arguments[1])
target <- ncol(data)
data[[target]] <- factor(data[[target]])

# disc.Topdown lists the ends of the range among its cuts.
top_down <- function(method) {
  function(rows) lapply(discretization::disc.Topdown(rows, method)$cutp, function(ends) ends[-c(1, length(ends))])
}
fit_cuts <- switch(arguments[3],
  chimerge = function(rows) discretization::chiM(rows, 0.05)$cutp,
  mdlp = function(rows) discretization::mdlp(rows)$cutp,
  caim = top_down(1),
  cacc = top_down(2),
  ameva = top_down(3),
  chi2 = function(rows) discretization::chi2(rows, 0.5, 0.05)$cutp,
  "modified-chi2" = function(rows) discretization::modChi2(rows, 0.5)$cutp,
  "extended-chi2" = function(rows) discretization::extendChi2(rows, 0.5)$cutp
)

trial <- function(split) {
  is_test <- strsplit(split, "")[[1]] == "1"
  seconds <- system.time(cuts <- fit_cuts(data[!is_test, ]))
  binned <- data
  for (column in seq_len(target - 1)) {
    points <- if (column <= length(cuts) && is.numeric(cuts[[column]])) cuts[[column]] else numeric()
    binned[[column]] <- cut(data[[column]], unique(c(-Inf, points, Inf)))
  }
  model <- e1071::naiveBayes(binned[!is_test, -target], binned[!is_test, target], laplace = 1)
  correct <- predict(model, binned[is_test, -target]) == binned[is_test, target]
  c(seconds[["user.self"]] + seconds[["sys.self"]], mean(correct))
}

# A first call loads and compiles the package's functions.
invisible(fit_cuts(iris[seq(1, 150, 5), ]))
cat(rowMeans(vapply(readLines(arguments[2]), trial, numeric(2))), "\n")
