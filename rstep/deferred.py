"""The public names that `import rstep` leaves until one of them is asked for. A new name belongs here."""

from rstep.base.correlation import cor
from rstep.base.distributions.classical import (
    dchisq,
    df,
    dnorm,
    dt,
    pchisq,
    pf,
    pnorm,
    pt,
    qchisq,
    qf,
    qnorm,
    qt,
)
from rstep.base.distributions.continuous import (
    dbeta,
    dcauchy,
    dexp,
    dgamma,
    dlnorm,
    dlogis,
    dunif,
    dweibull,
    pbeta,
    pcauchy,
    pexp,
    pgamma,
    plnorm,
    plogis,
    punif,
    pweibull,
    qbeta,
    qcauchy,
    qexp,
    qgamma,
    qlnorm,
    qlogis,
    qunif,
    qweibull,
)
from rstep.base.distributions.discrete import (
    dbinom,
    dgeom,
    dhyper,
    dmultinom,
    dnbinom,
    dpois,
    pbinom,
    pgeom,
    phyper,
    pnbinom,
    ppois,
    qbinom,
    qgeom,
    qhyper,
    qnbinom,
    qpois,
)
from rstep.base.distributions.log_odds import ilogit, inv_logit, logit, ppoints
from rstep.base.distributions.ranges import ptukey, qtukey
from rstep.base.distributions.variates import (
    rbeta,
    rbinom,
    rcauchy,
    rchisq,
    rexp,
    rf,
    rgamma,
    rgeom,
    rlnorm,
    rlogis,
    rmultinom,
    rnbinom,
    rnorm,
    rpois,
    rt,
    runif,
    rweibull,
)
from rstep.base.extremes import which_max, which_min
from rstep.base.random import set_seed
from rstep.base.sample import sample
from rstep.diagnostics.autocorrelation import durbinWatsonTest, dwtest
from rstep.diagnostics.box_tidwell import boxTidwell
from rstep.diagnostics.boxcox import boxcox
from rstep.diagnostics.collinearity import alias, vif
from rstep.diagnostics.correlogram import Box_test, acf, pacf
from rstep.diagnostics.influence import (
    cooks_distance,
    covratio,
    dfbeta,
    dfbetas,
    dffits,
    hat,
    hatvalues,
    influence,
    lm_influence,
    rstandard,
    rstudent,
    stdres,
    studres,
)
from rstep.diagnostics.influence_measures import influence_measures
from rstep.diagnostics.outliers import outlierTest
from rstep.diagnostics.power_families import bcPower, yjPower
from rstep.diagnostics.profiles import boxCox, logtrans
from rstep.diagnostics.specification import bgtest, gqtest, resettest
from rstep.diagnostics.transformations import powerTransform, testTransform
from rstep.diagnostics.variance import bptest, ncvTest
from rstep.display.export import kable, to_html, to_latex, to_markdown
from rstep.display.printers import format_pval, printCoefmat
from rstep.display.symbols import symnum
from rstep.formula.contrasts import contr_helmert, contr_poly, contr_SAS, contr_sum, contr_treatment
from rstep.formula.standalone import bs, contrasts, cut, gl, lump, ns, poly, scale
from rstep.inference.anova import anova
from rstep.inference.correlation import corHuber, tmspe
from rstep.inference.counts import binom_test, chisq_test, fisher_test, mcnemar_test, prop_test
from rstep.inference.density import density, ecdf
from rstep.inference.estimates import Confint, compareCoefs, deltaMethod
from rstep.inference.factor_tables import dummy_coef, model_tables
from rstep.inference.hypotheses import linearHypothesis
from rstep.inference.intervals import confint, confint_default
from rstep.inference.nested import lrtest, waldtest
from rstep.inference.pairwise import p_adjust, pairwise_t_test, pairwise_wilcox_test
from rstep.inference.partial_anova import Anova
from rstep.inference.power import power_t_test
from rstep.inference.ranks import fligner_test, kruskal_test, ks_test, wilcox_test
from rstep.inference.robust_tests import anova_lmrob
from rstep.inference.samples import cor_test, shapiro_test, t_test
from rstep.inference.sandwich import coefci, coeftest, hccm, vcovHC
from rstep.inference.tukey import TukeyHSD
from rstep.inference.variances import bartlett_test, leveneTest, oneway_test, var_test
from rstep.interop.augment import augment
from rstep.interop.glance import glance
from rstep.interop.tidy import tidy
from rstep.io.saved import load, readRDS
from rstep.io.scanning import scan
from rstep.io.writers import write_csv, write_csv2, write_table
from rstep.models.aov import aov, summary_aov
from rstep.models.brief_summary import sumary
from rstep.models.loess import loess, loess_control
from rstep.models.negative_binomial import glm_nb
from rstep.models.nonlinear import nls, nls_control
from rstep.models.parts import effects, family, model_response
from rstep.models.penalized.glmnet import glmnet
from rstep.models.penalized.mvr import pcr, plsr
from rstep.models.principal_components import prcomp
from rstep.models.ridge import lm_ridge, select
from rstep.models.robust.m import psi_bisquare, psi_hampel, psi_huber, rlm
from rstep.models.robust.mm import lmrob, lmrob_control
from rstep.models.robust.resistant import lmsreg, lqs, ltsreg
from rstep.models.robust.scatter import cov_mcd, cov_mve, cov_rob
from rstep.models.simulate import simulate
from rstep.models.smoothers import ksmooth, loess_smooth, splineDesign
from rstep.models.smoothing_spline import smooth_spline
from rstep.plots.annotations import axis, box, identify, mtext, text, title
from rstep.plots.bars import barplot, mosaicplot, pie
from rstep.plots.boxes import boxplot, boxplot_stats
from rstep.plots.car.added import avPlot, avPlots
from rstep.plots.car.conventions import carPalette
from rstep.plots.car.ellipses import confidenceEllipse, dataEllipse, ellipse
from rstep.plots.car.influence import infIndexPlot, influenceIndexPlot, influencePlot
from rstep.plots.car.quantiles import qqPlot
from rstep.plots.car.residuals import crPlot, crPlots, residualPlot, residualPlots
from rstep.plots.car.scatter import scatterplot, scatterplotMatrix, spm
from rstep.plots.car.spread import spreadLevelPlot
from rstep.plots.dispatch import lines, plot
from rstep.plots.files import dev_new, dev_off, graphics_off, jpeg, keep_plots, pdf, png, svg, tiff
from rstep.plots.functions import curve
from rstep.plots.histogram import hist
from rstep.plots.interactions import interaction_plot
from rstep.plots.legends import legend
from rstep.plots.palettes import (
    adjustcolor,
    col2rgb,
    colorRampPalette,
    colors,
    gray,
    gray_colors,
    grey,
    grey_colors,
    heat_colors,
    hsv,
    palette,
    rainbow,
    rgb,
    terrain_colors,
    topo_colors,
)
from rstep.plots.panels import co_intervals, coplot, pairs
from rstep.plots.paths import coefplot, predplot, validationplot
from rstep.plots.plotmath import bquote, expression, substitute
from rstep.plots.quantiles import halfnorm, qqline, qqnorm, qqnorml, qqplot
from rstep.plots.resampling import plot_stability
from rstep.plots.scatter import matlines, matplot, matpoints, plot_new, plot_window, points
from rstep.plots.searches import plot_step
from rstep.plots.settings import layout, par
from rstep.plots.shapes import abline, arrows, grid, polygon, rect, rug, segments
from rstep.plots.smoothing import lowess, panel_smooth, scatter_smooth
from rstep.plots.stem import stem
from rstep.plots.strips import dotchart, stripchart
from rstep.plots.subset_labels import Cpplot, maxadjr
from rstep.plots.surfaces import contour, image
from rstep.plots.terms import prplot, termplot
from rstep.selection.information import QAIC, AICc, QAICc
from rstep.selection.penalized import cv_glmnet
from rstep.selection.robust.one_step import rbe
from rstep.selection.robust.segmentation import robust_cv
from rstep.selection.robust.short_list import learning_curve
from rstep.selection.robust.two_steps import two_step
from rstep.selection.stepwise.single_term import add1, addterm, drop1, dropterm
from rstep.selection.stepwise.step import step, stepAIC
from rstep.selection.subsets.all_subsets import all_subsets
from rstep.selection.subsets.averaging import model_avg, sw
from rstep.selection.subsets.leaps import leaps
from rstep.validation.boot_intervals import boot_ci
from rstep.validation.bootstrap import boot
from rstep.validation.closed_form import press
from rstep.validation.cv import cv
from rstep.validation.cv_glm import cv_glm
from rstep.validation.stability import stability
