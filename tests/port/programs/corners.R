# The end of the line shows only in what is printed next.
cat("a", "b", sep = "\n"); cat("|\n")
cat("a\n", sep = "\n"); cat("|\n")
cat(character(0), sep = "\n"); cat("|\n")
cat(1:4, sep = c(",", ";\n")); cat("|\n")
cat("a", "b", sep = "\n", fill = TRUE); cat("|\n")
cat("a\n", fill = TRUE); cat("|\n")
cat(1:12, sep = ", ", fill = 20)
cat(1:2, character(0), NULL, 3:4, sep = c("a", "b", "c", "d", "e")); cat("|\n")
cat(NULL, NULL, "a", NULL, sep = "-"); cat("|\n")
for (k in 1:2) cat(paste("Model", k), "-------", sep = "\n")

nchar(NA)
suppressWarnings(mean(NULL))
median(NULL)
size <- factor(c(a = "lo", b = "hi", c = NA, d = "mid"), levels = c("lo", "mid", "hi"), ordered = TRUE)
size[1:3, drop = TRUE]
as.numeric(as.Date(c("1/2/21", "1/2/2021", "1/2/x"), "%m/%d/%Y"))

outer(table(am = mtcars$am), table(cyl = mtcars$cyl)) / 32
outer(table(am = mtcars$am), 1:2)
apply(matrix(1:6, 2, dimnames = list(row = c("a", "b"), column = NULL)), 2, range)
as.data.frame.table(xtabs(~ am + vs, mtcars))
