# Vacua of the supergravity potential in all twenty-two scalars.
_target_: harness.datasets.Sugra22
n_points: 1000
method: fast  # fast, or adam for the paper's schedule in PyTorch
noise: 0.0  # standard deviation of Gaussian noise on every column
outliers: 0.0  # share of the points replaced by uniform ones
seed: ${seed}
device: ${device}  # used by method=adam
