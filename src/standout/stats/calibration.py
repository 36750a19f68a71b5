"""The constants that no formula gives, each with how it was set.

"The study" is benchmarks/default_study.py, and "the models' study" benchmarks/models_study.py. Run the one
named after changing a constant: docs/guarantees.md and docs/model-targets.md have the figures to meet.
"""

# A finding must pass two tests, which together are stricter than either. So the second passes at a share
# of the first one's threshold. Each share was lowered by simulation, on the kinds of null in the study, as
# far as false findings stayed under 5%.
WELCH_SHARE = 0.97
LIKELIHOOD_SHARE = 0.92
CLUSTER_ROBUST_SHARE = 0.92

# The same for a model's robust test, on the nulls of the models' study.
MODEL_ROBUST_SHARE = 0.9
# Where that test is on winsorised data, the statistic as it is reported must reach this share too.
UNWINSORISED_SHARE = 0.55
# A line that was tested within strata shows the figures of its rows as they are only if those reach this
# share of the threshold, and this deviate. Choices: from there on, they tell the test's story.
SHOWN_SHARE, SHOWN_Z = 0.6, 2.5
# The correction for skew leaves at least this share of a t. One far outlier gives a skew near 1, and the
# whole correction would then hide any difference at all. Checked on the skewed nulls of the models' study.
LEAST_AFTER_SKEW = 0.65

# How far the search winsorises, so that one outlier makes no subgroup: this share of the rows on each side
# of a mean's median, or a model's data at so many standard deviations. No reported figure is winsorised.
# Both are choices, checked by the studies' power on skewed and heavy-tailed targets.
WINSORISED_SHARE = 0.03
WINSORISED_DEVIATIONS = 3.5

# Dependence is allowed for once it reaches these deviates, and raises a variance by this factor. The one for
# time is higher, as blocks of about eight lengths are tried. Set so that about 1 in 100 independent tables
# is taken as dependent, and checked by benchmarks/real_rows_study.py and docs/real-rows.md.
ALIKE_IN_UNITS_Z = 2.3
ALIKE_IN_TIME_Z = 2.7
LEAST_INFLATION = 1.05
# A condition that explains this share of the variance dwarfs the luck of units. Without this, real tables
# whose neighbouring rows are alike, such as the Ames houses, lost a tenth of their capture.
DOMINANT_SHARE = 0.08
# A share's cluster-robust t is raised by what such a t loses among independent rows, but at most by this
# factor. Checked on that study's rare events among customers.
MOST_CREDIT = 1.6
# The skew of n units' means counts only beyond this over √n, which is about its standard error. With less,
# that study lost outliers among normal stores, and with this it lists no lucky one among skewed stores.
SKEW_BY_CHANCE = 1.2
# A wild value lies this many times further from the median than the next. The largest of 2,000 log-normal
# values with σ = 1 does so in under 1 table in 100.
WILD_GAP = 3.0

# The share of the error rate that is kept for cuts off the grid. Any share is valid; a small one leaves
# the grid's threshold nearly as it was.
OFF_GRID_SHARE = 0.03

# The share of a driver's deviate that counts where rows follow each other in time. It was lowered until
# random walks and panels gave a false driver in under 5% of runs, on seeds 0 to 199 of real_rows.py.
DRIVER_SERIAL_SHARE = 0.85

# The least that a driver adds. They only keep significant trifles off the list, and are choices, checked by
# reading real tables and by the proxies of benchmarks/drivers_study.py.
DRIVER_LEAST_EFFECT = 0.04  # Its effect's standard deviation, over the target's mean absolute deviation.
DRIVER_LEAST_OF_STRONGEST = 0.03  # Its variance, over that which the strongest driver explains...
DRIVER_ENOUGH = 0.006  # ...unless it is this share of the target's.
DRIVER_LEAST_IF_SAME = 0.09  # Its variance, over that of a driver which says much the same.
DRIVER_LEAST_NEW = 0.03  # Its variance, over that which it explains alone.

# The next three only shape a description, and are choices, checked by the study's planted groups.
# The evidence, in nats, that one more digit in a cut must gain.
DIGIT_NATS = 1.7
# How many times stronger a condition must make a subgroup. Some level can always be left out for a little
# gain, so "!=" and its like must do more.
CONDITION_GAIN = 1.03
NEGATION_GAIN = 1.06

# Explaining a change. All are choices, checked by benchmarks/change_study.py.
# The share of each side's values that is pulled in at each end. More would hide a small, dear product.
CHANGE_WINSORISED_SHARE = 0.001
# A segment that stood still while the rest moved keeps this share of its rank. It is named if two equals
# moved (it has 4 times their evidence), but not if three moved and another stood still too (2.25 times).
UNMOVED_SHARE = 1 / 3
# A change of mix ranks in full once the segment's mean is 1/√this standard deviations from the rest's.
MIX_IMPORTANCE = 4.0
# The deviate at which a segment's mean differs from the rest's, so that its growth is a cause.
LEVEL_Z = 3.0
# A condition goes if the rows that it shuts out moved by this share as much, and by this deviate.
PARENT_EFFECT = 0.4
PARENT_Z = 2.5
# Among events, a condition must gain so many nats beyond its cost, if the segment passes without it.
CONDITION_NATS = 2.0
# Among added-up cells, the segment's total must reach this share of the deviate of its cells' scores.
TOTALS_SHARE = 0.5
# A segment's own cells may show up to this many times the variance of the others. Beyond that, it is taken
# to be an uneven effect and not noise.
MOST_OWN_VARIANCE = 4.0
# A segment that is tested with failed ones set aside meets less noise than there may be. It must reach
# this share of the error rate.
SECOND_TRY_SHARE = 0.001
# In the search for a rate, a cell of this many events has half the weight that a cell can have. From 2 to 10
# do about equally well on the public set RS.
EVENTS_THAT_COUNT = 4.0
# A segment of cells may pass by their measured noise or by that of their counts, and its noise is itself
# estimated. It is charged for this many tests: with 1, the study's quiet cells gave up to 8% of alarms.
CELL_TESTS = 3

# The default list. These were set together on the design tables of benchmarks/capture_study.py, among the
# values that kept the study's planted groups recovered and its flat thirds whole. Capture changes by about
# 0.01 if any one is moved by a quarter.
# A useful size, as a share of the rows: for the first line, and what each line above adds to that.
USEFUL_SHARE = 0.04
USEFUL_GROWTH = 0.0075
# A group under this share of the rows gives way only to a core with this many times its excess. Less is
# asked of a core that only has tighter cuts, since it cannot be the overlap with another group.
SHARP_SHARE = 0.105
MUCH_HOTTER, HOTTER_END = 1.5, 1.25
# Beyond the useful size, evidence is divided by the size to this power. At 1, size would count for nothing.
SIZE_DISCOUNT = 0.9
# The weight of what the columns predict for a row, against its own value, in the search for a core.
SMOOTHING = 0.55
# The share of its cost that counts against a core's rank. Smoothing has already taken most of the luck.
CORE_COST = 0.15
# With fewer nats than these and this share of its cost, a core is unlikely to pass its test.
HOPEFUL_NATS, HOPEFUL_COST = 1.2, 0.4
# The level at which each condition of a core must make a difference.
LUCKY_ALPHA = 0.5
# A group is uneven if one of its core's conditions passes a test inside it at this level.
UNEVEN_ALPHA = 0.1
# Or if the trend of all columns does, and gives the core this much more of an excess. The level of that test
# goes by the deviate at which the other uncovered rows are uneven: where they are flat, a trend inside the
# group is more likely luck. Together the two tests cut about one flat third in forty.
TREND_GAIN = 0.04
TREND_ALPHAS = {1.0: 0.005, 2.0: 0.1, 4.0: 0.3}
# A part of a group is a step of its own with this much evidence, unless the rest has a trend at this deviate.
STEP_NATS, STEP_TREND_Z = 10.0, 1.5

# The share of its search's cost that a line pays when it rests on a finding that paid it all: a core on its
# uneven group, or a group's test against the whole table on that against the uncovered rows. Checked on the
# study's "three steps" and "smooth", where false lines begin to appear under about 0.2.
COST_SHARE = 0.5
# How far a core's interval reaches towards the overall figure, as a share of the deviate that its test
# needed. Set so that 95% of the intervals on the study's smooth trends cover the truth.
CORE_REACH = 0.7

# The weights of `Rules.recommend`. They were chosen from a small grid by the hit rate in
# benchmarks/recommend_study.py with seed 0; docs/baskets.md reports seed 1.
# A pair that is no rule is drawn towards chance as if by this many more baskets, and a lift towards 1 as if
# by this many more meetings.
CONFIDENCE_PRIOR, LIFT_PRIOR = 20, 5
# An item that the rest of the basket predicts says less about what else is in it.
PREDICTED_DISCOUNT = 0.8
# Naive Bayes would count in full each further companion that is in the basket, and each that is not.
# Companions are far from independent, so they count this much. An absent one counts between the two
# weights, the more the surer it was to be there.
PRESENT_WEIGHT, ABSENT_WEIGHTS = 0.25, (0.1, 0.7)
