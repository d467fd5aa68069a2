s <- c(one = "Hello world", two = "a.b.c", three = NA)
paste("a", 1:2, TRUE); paste0("x", 1:3, collapse = "+"); paste(c("a", NA), NULL, 1 / 3, sep = "_"); paste(character(0)); paste(factor("u"), 1e5, 100000L, 1e-4); paste(list("a", 1:2)); paste(character(0), collapse = ""); toString(1:3)
sprintf("%d of %s: %5.2f%%", 1:2, c("a", "b"), pi); sprintf("%-6s|%6s|", "ab", "cd"); sprintf("%e %g %G", 12345.678, 1e-5, 1e-10); sprintf("%05d %+d %x", 42, 1L, 255L); sprintf("%s", c(1.5, 1e6, NA)); sprintf("%5.1f", c(NA, Inf, -Inf)); sprintf("%2$s %1$s", "a", "b"); sprintf("%*d", 4, 1); sprintf("%d", TRUE); sprintf("%.3s", "abcdef"); sprintf("%d", integer(0)); sprintf("%i", NA)
format(pi, digits = 3); format(c(1, 10, 100)); format(c(a = 1.5, b = NA)); format(2, nsmall = 2); format(1234567.891, big.mark = ","); format(1e6, scientific = FALSE, big.mark = ","); format(123456, scientific = TRUE); format(c("a", "bbb")); format("a", width = 4, justify = "right"); format(TRUE, width = 6); format(c(1, 10), trim = TRUE); format(matrix(c(1.5, 2, 3, 4), 2)); format(factor(c("a", "bb"))); format(1e-10); format(0.00001234, scientific = FALSE); format(c(1.1, 2), drop0trailing = TRUE); format(data.frame(a = c(1.234, 10), b = c("u", "vv")), digits = 2); format(list(1.5, "a", 1:2)); format(c(10, 1000), big.mark = ",")
formatC(pi, digits = 3, format = "f"); formatC(42); formatC(c(6, 14.92), digits = 3); formatC(6, digits = 3, width = 0); formatC(6, digits = 1, format = "f"); formatC(c(1.5, 123456.789)); formatC(5, width = 3, flag = "0"); formatC(12345.678, format = "e", digits = 1); formatC(1e6, format = "d", big.mark = ","); formatC("a", width = -3); formatC(0.000123456, format = "fg", digits = 2); formatC(c(a = 1, b = NA)); formatC(3.14159, digits = 3); prettyNum(1234567, big.mark = ","); format.pval(c(0.1, 1e-20, 0.00012), digits = 2); format.pval(1e-5, eps = 0.001)
cat("a", 1 / 3, TRUE, NA, NULL, 1e5, 3L, "\n"); cat("a", "b\n", sep = ""); cat(1:3, sep = ", "); cat("\n"); cat("a\n", "b\n"); cat(c("a", "b"), sep = "\n"); cat(factor(c("u", "v")), "\n"); cat(1:4, sep = c("-", "\n")); cat("x", fill = TRUE); cat(1:30, fill = 40); cat("", "a", character(0), "\n")
writeLines(c("a", "b")); noquote(c("a", "b")); noquote(matrix(c("a", "b"), 1)); dQuote("a", FALSE); sQuote("a", FALSE)
nchar(s); nchar(123); nzchar(c("", "a")); toupper(s); tolower("AB"); substr(s, 2, 4); substring("abcd", 1:2, 3:4); substring("abcd", 3); trimws("  a "); trimws(" a ", "left"); startsWith(s, "He"); endsWith("ab", "b"); strrep("-", 1:2); chartr("ab", "xy", "aabbc"); strtoi("101", base = 2); rev(strsplit("abc", "")[[1]])
strsplit(s, " "); strsplit("a.b", ".", fixed = TRUE); strsplit(c("a  b ", " c", ""), " +"); y <- "abc"; substr(y, 1, 1) <- "X"; y
sub("o", "0", s); gsub("[aeiou]", "", s); gsub(".", "-", s, fixed = TRUE); gsub("(\\w+) (\\w+)", "\\2 \\1", s); gsub("[[:space:][:punct:]]", "_", s); gsub("^(.)", "\\U\\1", "abc", perl = TRUE); gsub("", "-", "abc"); gsub("\\.", "\\\\", "a.b"); gsub("b*", "X", "abc"); gsub("[][]", "", "a[1]")
grep("l", s); grep("L", s, value = TRUE, ignore.case = TRUE); grepl("^a", s); grep("a", c("a", "b"), invert = TRUE); as.vector(regexpr("o", s)); regmatches("a12b3", regexpr("[0-9]+", "a12b3")); regmatches("a12b3", gregexpr("[0-9]+", "a12b3")); basename("a/b.csv"); file.path("a", "b"); strwrap("one two three four five", 10)
c("apple", "Mango", "m", "M", NA, "", "zoo") <= "m"
"m" > c("apple", "Mango", "m", "M", NA, "", "zoo")
c("b", "a", "B", "é", NA, "f") >= c("B", "e", NA)
c("b", NA) < c("a", "a", "c", "c")
c("a", "b") < NA_character_
character() < "a"
c(10, 9, NA) < "9"
factor(c("z", "b", NA, "a", "b"), levels = c("b", "z"), labels = c("first", "last"))
