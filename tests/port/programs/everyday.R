dput(head(iris,3))
dput(matrix(c(1.5,2,NA,4),2,dimnames=list(NULL,c("a","b")))); dput(list(a=1:3,b="x",`c d`=NULL,list())); dput(c(a=1,b=2))
dput(1/3); dput(c(1L,NA,4L)); dput(c("a",NA)); dput(NA_character_); dput(character()); dput(mtcars$mpg); dput(c(a=1L,b=2L))
x<-cbind(1,c(1,2,4,5)); y<-c(1,3,2,5); f<-lm.fit(x,y); f[1:6]; f$df.residual; qr.R(f$qr)
lm.wfit(cbind(x,2),y,c(1,2,0,2))[c(1:6,9)]
weighted.residuals(lm(y~x[,2],weights=c(1,2,0,2)))
w<-data.frame(id=1:2,age=c(5,6),x1=c(5,7),x2=c(6,8)); (l<-reshape(w,direction="long",varying=c("x1","x2"),v.names="x",idvar="id"))
reshape(w,direction="long",varying=3:4,sep=""); reshape(w[-1],direction="long",varying=list(2:3),times=c("a","b"),timevar="t")
reshape(l,direction="wide",idvar="id",timevar="time",v.names="x")
reshape(data.frame(g=c("a","a","b"),t=c(2,1,1),y=1:3,z=4:6),direction="wide",idvar="g",timevar="t")
reshape(data.frame(a1=1:2,b1=3:4,a2=5:6,b2=7:8),direction="long",varying=1:4,v.names=c("a","b"))
read.table(textConnection("a b\n1 2\n3 4"),header=TRUE)
lm(mpg~sapply(wt,function(u) u^2+mean(u)),mtcars)
k<-2; f<-lm(mpg~I(if (k>1) wt else hp),mtcars); f; predict(f,data.frame(wt=3,hp=1))
coef(lm(mpg~ave(wt,cyl,FUN=function(u) u-mean(u)),mtcars)); coef(lm(mpg~apply(cbind(wt,hp),1,function(r) if (r[1]>3) r[2] else k),mtcars))
nothing<-function(n) if (n>0) list(a=1); z<-nothing(0); z[1]; z[[1]]; z$a; length(z[2]); nothing(1)$a; nothing(0)[2]
old<-options(na.action="na.exclude"); length(resid(lm(Ozone~Wind,airquality))); options(old); length(resid(lm(Ozone~Wind,airquality)))
set.seed(pi); runif(1)
print(table(c(1,2),c(1,2)),zero.print="."); print(matrix(c(1.5,NA,10,200),2),na.print=""); print(c(1,NA,30),na.print="-"); print(c(a=1,b=NA),na.print="")
g<-glm(am~wt,binomial,mtcars); predict(g,data.frame(wt=3),se.fit=TRUE)$se.fit; predict(g,data.frame(wt=3),se.fit=TRUE,type="response")$se.fit
MASS::select(MASS::lm.ridge(mpg~wt+hp,mtcars,lambda=0:2)); update.formula(y~x,~.+z)
fit <- lm(mpg ~ wt + hp, mtcars); anova(fit)[1:2, ]; anova(fit)[, 1:3]
summary(aov(breaks ~ wool * tension, warpbreaks))[[1]][["Pr(>F)"]]
ftable(xtabs(cbind(ncases, ncontrols) ~ alcgp + tobgp, esoph, subset = agegp == "55-64"))
xtabs(cbind(1 - am, am) ~ cyl, mtcars)
part <- airquality[3:12, ]; gaps <- lm(Ozone ~ Wind, part)$na.action; gaps; rownames(part[-gaps, ])
shown <- printCoefmat(coef(summary(lm(dist ~ speed, cars)))); dim(shown)
library(boot); straight <- glm(dist ~ speed, data = cars); left.out <- cv.glm(cars, straight); left.out[c("K", "delta")]
aggregate(cbind(mpg, 1 - am) ~ cyl, mtcars, mean)
left.out$call
bent <- glm(dist ~ poly(speed, 2), data = cars); both.AIC <- AIC(straight, bent); both.AIC$AIC; both.AIC[which.min(both.AIC$AIC), ]
tests <- lmtest::coeftest(lm(dist ~ speed, cars)); tests; tests[2, ]; tests[, 2]; is.matrix(tests); confint(tests)
drawn <- simulate(lm(dist ~ speed, cars), 2, seed = 1); head(drawn$sim_2, 3); sapply(drawn, mean)
