"""Published exact F1, in percent, to stand beside ours."""

# Zhang et al. 2022, Table 3.
_OEI = {
    "gold": 57.08,
    "silver": 54.24,
    "all": 52.14,
    "mv": 52.42,
    "lstm-crowd": 53.35,
    "lstm-crowd-cat": 52.66,
    "bsc-seq": 48.33,
    "adapter": 53.86,
    "mixup": 54.59,
}
AGAINST_EXPERTS = {
    "oei-two-fold": _OEI,
    "oei-paper": _OEI,
    "ner": {"gold": 91.71, "lstm-crowd": 70.82, "adapter": 77.95},
}
# Their Table 4.
AGAINST_THE_CROWD = {
    "all": 41.32,
    "mv": 41.09,
    "lstm-crowd": 41.97,
    "lstm-crowd-cat": 40.25,
    "adapter": 48.45,
    "mixup": 47.79,
}
# Their Table 7: the worst annotator, the best, and the expert.
AS_ANNOTATORS = {
    "lstm-crowd": (28.45, 55.98, 53.35),
    "adapter": (11.99, 52.35, 53.86),
    "mixup": (44.04, 56.18, 54.59),
}
