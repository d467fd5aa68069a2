library(car)
fisher.test(matrix(c(9, 12, 7, 11, 6, 10, 8, 4, 13, 5, 9, 6), 3))
fisher.test(matrix(c(170, 160, 150, 181, 175, 164), 2))
fisher.test(matrix(c(90, 8, 3, 85, 40, 44), 2))$p.value
fisher.test(matrix(c(3, 9, 7, 6, 8, 8, 10, 4, 5, 9, 7, 7, 12, 3, 6, 9, 8, 7), 2))
fisher.test(diag(5) * 3 + (1:25 %% 4 == 0))
fisher.test(matrix(c(2, 0, 5, 0, 0, 0, 4, 0, 1), 3))
fisher.test(matrix(c(2, 0, 5, 0, 4, 0), 2))
fisher.test(matrix(c(12000, 12500, 12400, 12300), 2), conf.int = FALSE)$p.value
binom.test(24700, 50000)
cor.test(1:9, c(2, 1, 4, 3, 7, 9, 5, 8, 6), method = "spearman")
cor.test(1:8, c(8, 5, 7, 1, 6, 2, 4, 3), method = "spearman", alternative = "less")
wilcox.test(sin(1:49), cos(1:48) + 0.4, conf.int = TRUE)
wilcox.test(sin(1:49) + 0.3, conf.int = TRUE)
wilcox.test(1:49, 50:98 + 0.5)$p.value
rownames(deltaMethod(lm(mpg ~ wt + hp, mtcars), "exp( wt) / hp+1"))
model.tables(aov(wt ~ factor(cyl) * factor(am), mtcars), "means")
