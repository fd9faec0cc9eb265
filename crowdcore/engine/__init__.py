"""What the models are built from.

`cells` indexes who said what, `incidence` multiplies by that sparse matrix, and `kernels` names the resulting passes
over the labels. `loop` repeats a model's iteration until it settles, and `stop` says why it ended.
"""
