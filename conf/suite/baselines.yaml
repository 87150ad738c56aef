# @package _global_
# The y = f(x) baselines on a part of suite=full.
defaults:
  - override /dataset: variety

task:
  picture: false
tracking:
  experiment: full
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      seed: 0, 1
      dataset.name: twisted_cubic, sphere, whitney_umbrella, grassmannian_2_4
      dataset.noise: 0
      regressor: aifeynman, operon, pysr
