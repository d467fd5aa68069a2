set.seed(1); n <- 2000; check <- function(x) { x <- utf8ToInt(paste(x, collapse = "|")); sum(x * (seq_along(x) %% 97)) }
s <- paste0(sample(c("north ", "South ", "east_", "\u00e9-"), n, TRUE), sample(n)); s[c(5, 900)] <- NA
few <- sample(c("a b", "", "B,c", NA), n, TRUE); k <- sample(c(-3:40, NA), n, TRUE); j <- sample(5, n, TRUE)
x <- as.numeric(sprintf("%.6g", signif(rnorm(n), j) * 10^sample(-6:12, n, TRUE))); x[1:5] <- c(NA, NaN, Inf, 0, -Inf)
check(s == "north 1"); check(few != ""); check(s == rev(s)); check(s < "f"); check(match(s, rev(s))); check(match(factor(few), c(NA, "B,c"))); check(match(k, j)); "100000" == "1e+05"
check(order(s)); check(order(j)); check(order(k, -x)); check(order(few, j, x, na.last = FALSE)); check(order(x, rnorm(n), runif(n), runif(n), runif(n), runif(n), j)); check(rank(j, ties.method = "last"))
check(unique(k)); check(duplicated(few, fromLast = TRUE)); check(duplicated(data.frame(k, j, few))); intersect(k, j); setdiff(j, 2:3)
check(as.character(signif(x, 5))[abs(x) < 1e5]); check(format(x)); check(format(round(x / 1e7))); check(format(k / 8, nsmall = 4)); check(capture.output(cat(x, "\n"))); check(sprintf("%6.2f|%s|%d", x, few, k)); check(formatC(j * 1234.5, format = "f", digits = 1, big.mark = ","))
check(substr(s, 2, 7)); check(substring(s, k, 9)); check(toupper(factor(few))); check(chartr("n\u00e9", "N_", s)); check(startsWith(s, few)); check(gsub("[0-9]+", "#", s)); check(gsub("t*", "-", few[which(few != "")])); check(unlist(strsplit(few, "[ ,]"))); check(regexpr("[0-9]+", s))
regexpr("a", c("ba", NA)); regexpr("a", "\u00e9a"); gregexpr("a", c("aba", "b", NA))
when <- as.POSIXct(sample(2e9, n) - 5e8, tz = "Europe/Paris"); stamps <- format(when, "%F %T"); check(stamps); check(format(when, "%a %A %b %B %e %j %u %w %y %I %p"))
check(as.Date(c(stamps, "today", "2021-02-30"))); check(as.POSIXct(stamps, tz = "UTC") - when > 4000 / 3600); check(as.Date(format(when, "%d %B %Y"), format = "%d %b %Y"))
check(rgb(j / 5, 0.5, runif(n))); check(hsv(runif(n), j / 5, 0.9)); check(col2rgb(c("red", "#10203040", gray(runif(n))), alpha = TRUE))
