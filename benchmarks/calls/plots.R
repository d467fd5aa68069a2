# rows: 100 20000
# Each call is timed up to the finished PNG file.
fit <- lm(y ~ x + z + g, d)
positive <- lm(w ~ x + z, d)
counts <- table(g, h)
p <- round(sqrt(n))
heights <- outer(sin(1:p / p * 6), cos(1:p / p * 6))
X <- as.matrix(numbers[-1])
path <- glmnet(X, y)
components <- pcr(y ~ ., data = numbers, validation = "CV")
search <- regsubsets(y ~ ., numbers)
plot(x, y)
{ plot(x, y, col = g, pch = 19); abline(h = 0); legend("top", legend = levels(g), col = 1:4, pch = 19) }
{ plot(x, type = "l"); lines(z, col = 2); points(y); rug(k); grid() }
{ plot(x, y, type = "n"); text(x, y, k) }
{ plot.new(); plot.window(0:1, 0:1); axis(1); box(); title("a"); mtext("b") }
{ plot(x, y, type = "n"); segments(x, y, x, z); arrows(x, y, z, y) }
{ plot(x, y, type = "n"); rect(x, y, x + 0.1, y + 0.1); polygon(sort(x), z) }
{ par(mfrow = c(2, 2)); plot(fit) }
{ layout(matrix(1:2, 1)); hist(x); plot(density(x)) }
{ matplot(m); matlines(m); matpoints(m) }
plot(ecdf(x))
plot(path)
plot(search)
hist(x)
boxplot(y ~ g, d)
barplot(counts)
mosaicplot(counts)
pie(table(g))
dotchart(x[1:50])
stripchart(y ~ g, d)
stem(x)
curve(dnorm, -3, 3)
{ qqnorm(x); qqline(x) }
qqplot(x, z)
halfnorm(x)
qqnorml(x)
pairs(numbers[1:4])
coplot(y ~ x | g, d)
coplot(y ~ x | z, d, panel = panel.smooth)
interaction.plot(g, h, y)
scatter.smooth(x, y)
contour(heights)
image(heights)
acf(x)
boxcox(positive)
{ par(mfrow = c(2, 2)); termplot(fit, partial.resid = TRUE) }
prplot(positive, 1)
validationplot(components)
predplot(components)
pls::coefplot(components)
avPlot(fit, "x")
avPlots(fit)
crPlot(fit, "x")
crPlots(fit)
residualPlot(fit)
residualPlots(fit)
influencePlot(fit)
infIndexPlot(fit)
qqPlot(fit)
spreadLevelPlot(positive)
scatterplot(y ~ x, data = d)
scatterplotMatrix(numbers[1:3])
dataEllipse(x, y)
confidenceEllipse(fit)
{ plot(x, y); text(x, y, round(x, 2), col = k, pos = 3) }
plot(x, y, bg = h, pch = 21)
matplot(matrix(x, 50), type = "l")
Cpplot(leaps(X, y))
{ plot(x, y, type = "n"); ellipse(c(0, 0), diag(2), 2) }
plot(x, y, xlab = expression(alpha^2), main = bquote(n == .(n)))
