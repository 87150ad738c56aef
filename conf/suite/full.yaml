# @package _global_
# Our regressors on every named variety. suite=baselines adds the slow methods to the same experiment.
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
      seed: 0, 1, 2
      dataset.name: >-
        line, circle, ellipse, parabola, hyperbola, cusp, elliptic, crossing_lines, sphere, cone,
        saddle, twisted_cubic, no_relation, folium, lemniscate, cardioid, trott, two_circles,
        three_axes, viviani, torus, whitney_umbrella, cayley_cubic, sphere_and_plane, two_planes,
        clifford_torus, segre, veronese, grassmannian_2_4, astroid, rose, monomial_curve,
        roman_surface, tangle_cube, cubic_discriminant, segre_2x2x2, so3, rank_one_3x4,
        rank_two_3x3, rank_two_3x4, grassmannian_2_5
      dataset.noise: 0, 0.001, 0.01
      regressor: nullspace, asmc_plus, asmc
