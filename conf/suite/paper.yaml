# @package _global_
# The paper's Table 1 (1,000 ASMC fits) and its appendix B (one AIFeynman-style fit), on the potential.
fits:
  asmc: 1000
repeats: ${oc.select:fits.${hydra:runtime.choices.regressor},1}

task:
  picture: false
tracking:
  experiment: paper
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      regressor: asmc, aifeynman
