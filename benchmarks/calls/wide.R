# rows: 100 4000
# The columns, the levels and the parts grow with the rows.
p <- n / 10
X <- matrix(rnorm(n * p), n, dimnames = list(NULL, paste0("v", 1:p)))
wide <- data.frame(y, X)
flat <- as.data.frame(matrix(rnorm(20 * n), 20))
many <- factor(sample(p, n, replace = TRUE))
other <- factor(sample(p, n, replace = TRUE))
grouped <- data.frame(y, x, many)
fit <- lm(y ~ ., wide)
by_group <- lm(y ~ x + many, grouped)
rows <- lapply(1:n, function(i) data.frame(i = i, v = x[i], s = "a"))
records <- lapply(1:n, function(i) list(a = i, b = x[i]))
named <- setNames(as.list(x), paste0("k", 1:n))
crossed <- table(many, other)
print(summary(fit))
print(anova(fit))
confint(fit)
vif(fit)
Anova(fit)
drop1(fit)
alias(fit)
predict(fit, wide)
dfbetas(fit)
coeftest(fit, vcov = vcovHC)
tidy(fit)
augment(fit)
update(fit, . ~ . - v1)
model.matrix(y ~ ., wide)
print(summary(by_group))
dummy.coef(by_group)
TukeyHSD(aov(y ~ g, d))
model.tables(aov(y ~ many, grouped))
pairwise.t.test(y, many)
kruskal.test(y ~ many, grouped)
leveneTest(y ~ many, grouped)
chisq.test(crossed)
print(crossed)
as.data.frame(crossed)
addmargins(crossed)
interaction(many, other, drop = TRUE)
tapply(x, list(many, other), mean)
aggregate(y ~ many, grouped, mean)
by(grouped, many, function(part) mean(part$y))
lapply(split(grouped, many), function(part) coef(lm(y ~ x, part)))
cor(wide)
print(round(cor(wide), 2))
prcomp(X)
scale(wide)
as.matrix(flat)
t(flat)
summary(flat)
str(flat)
print(flat)
head(flat)
flat[2:5, ]
flat[, -1]
flat * 2
is.na(flat)
na.omit(flat)
colMeans(flat)
sapply(flat, mean)
apply(flat, 1, mean)
rbind(flat, flat)
cbind(flat, flat)
merge(flat, flat[1:2], by = "V1")
unique(flat)
stack(flat)
subset(flat, V1 > 0)
with(flat, V1 + V2)
write.csv(flat, file)
do.call(rbind, rows)
do.call(cbind, as.list(flat))
do.call(rbind, records)
sapply(records, function(r) r$b)
sapply(records, `[[`, "b")
unlist(records)
print(records)
for (key in names(named)) named[[key]]
{ v <- list(); for (key in names(named)) v[[key]] <- 1 }
{ v <- c(); for (i in 1:n) v[i] <- i }
{ v <- NULL; for (i in 1:n) v <- rbind(v, c(i, 1)) }
{ v <- NULL; for (i in 1:p) v <- rbind(v, rows[[i]]) }
{ v <- X; for (i in 1:n) v[i, ] <- i }
{ v <- wide; for (j in 1:p) v[, j] <- v[, j] * 2 }
{ v <- wide; for (j in names(v)) v[[j]] <- v[[j]] * 2 }
{ v <- data.frame(a = 0, b = 0); for (i in 1:p) v[i, ] <- c(i, 1) }
{ v <- wide; v[v < 0] <- NA }
for (i in 1:p) wide[i, ]
for (i in 1:n) X[i, ]
