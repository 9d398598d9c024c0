# One coxph for each gene of a CSV whose first columns are years, event, age and er. Prints the loop's seconds, then
# each gene's hazard ratio per standard deviation.
suppressMessages(library(survival))
table <- read.csv(commandArgs(trailingOnly = TRUE)[1], check.names = FALSE, na.strings = "")
patients <- table[1:4]
ratio <- function(values) {
  patients$gene <- values / sd(values)
  exp(coef(coxph(Surv(years, event) ~ gene + age + er, patients))[["gene"]])
}
invisible(ratio(table[[5]]))
seconds <- system.time(ratios <- vapply(table[-(1:4)], ratio, numeric(1)))[["elapsed"]]
cat(seconds, ratios, sep = "\n")
