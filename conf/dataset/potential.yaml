# Critical points of your own potential. Give expression, superpotential or function, here or in model.
_target_: harness.datasets.Potential
model: null  # a YAML file with any of the settings down to level
expression: null  # a formula, such as "(x**2 + y**2 - 1)**2"
superpotential: null  # W; alone, it gives the F-term moduli space
kahler: null  # K; with W, the potential of N=1 supergravity
function: null  # a PyTorch function, as module.name
fields: null  # their names in order; null takes them from the formula or the function's arguments
complex: null  # complex fields, such as [z]; each gives the columns re_z and im_z
couplings: null  # numbers with names, such as {m: 1, lam: 0.5}
definitions: null  # named subexpressions, such as {r2: "x**2 + y**2"}
metric: null  # the kinetic metric of real fields: a formula, a diagonal or a matrix
periodic: null  # fields of period 2 pi, such as [x], or each with its period, {x: 1}
spacetime: null  # its dimension, for masses in AdS; null is 4
held: null  # fields fixed after differentiating, such as {z: 0}
box: null  # where starts are drawn: a half-width, [low, high], or either by field; null is 2, or where K allows
exponentiate: null  # fields whose column is their exponential, such as [x]
level: null  # keep the critical points with this value of V; null takes the most extended ones
n_points: 10000
method: fast  # fast, or adam for the paper's schedule in PyTorch
noise: 0.0  # standard deviation of Gaussian noise on every column
outliers: 0.0  # share of the points replaced by uniform ones
seed: ${seed}
device: ${device}  # used by method=adam
