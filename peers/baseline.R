# Rscript baseline.R DATA SPLITS METHOD
# Prints the processor seconds that R takes to fit the cuts of one split, and the mean accuracy of
# add-one naive Bayes on those cuts. Only the cuts are timed.

arguments <- commandArgs(trailingOnly = TRUE)
data <- read.csv(arguments[1])
target <- ncol(data)
data[[target]] <- factor(data[[target]])

fit_bins <- switch(arguments[3],
  chimerge = function(rows) discretization::chiM(rows, 0.05),
  mdlp = function(rows) discretization::mdlp(rows),
  caim = function(rows) discretization::disc.Topdown(rows, 1),
  cacc = function(rows) discretization::disc.Topdown(rows, 2),
  ameva = function(rows) discretization::disc.Topdown(rows, 3),
  chi2 = function(rows) discretization::chi2(rows, 0.5, 0.05),
  "modified-chi2" = function(rows) discretization::modChi2(rows, 0.5),
  "extended-chi2" = function(rows) discretization::extendChi2(rows, 0.5)
)

# The Chi2 family reports its cuts as bin numbers, so cuts are read off the binned rows instead.
cuts_between <- function(values, bins) {
  sorted <- sort(values)
  last <- which(diff(bins[order(values)]) != 0)
  (sorted[last] + sorted[last + 1]) / 2
}

trial <- function(split) {
  is_test <- strsplit(split, "")[[1]] == "1"
  seconds <- system.time(fitted <- fit_bins(data[!is_test, ]))
  binned <- data
  for (column in seq_len(target - 1)) {
    points <- cuts_between(data[!is_test, column], fitted$Disc.data[[column]])
    binned[[column]] <- cut(data[[column]], c(-Inf, points, Inf))
  }
  model <- e1071::naiveBayes(binned[!is_test, -target], binned[!is_test, target], laplace = 1)
  correct <- predict(model, binned[is_test, -target]) == binned[is_test, target]
  c(seconds[["user.self"]] + seconds[["sys.self"]], mean(correct))
}

# A first call loads and compiles the package's functions.
invisible(fit_bins(iris[seq(1, 150, 5), ]))
cat(sprintf("%.9f", rowMeans(vapply(readLines(arguments[2]), trial, numeric(2)))), "\n")
