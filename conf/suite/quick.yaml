# @package _global_
# Our three regressors on five varieties, with and without noise: under a minute.
defaults:
  - override /dataset: variety

task:
  picture: false
tracking:
  experiment: quick
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset.name: elliptic, twisted_cubic, torus, segre, no_relation
      dataset.noise: 0, 0.001
      regressor: nullspace, asmc_plus, asmc
