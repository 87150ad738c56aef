# The supergravity of type IIB S-folds, truncated to seven chiral fields (see arXiv:2312.13370).
defaults:
  - potential
  - _self_

complex: [z1, z2, z3, z4, z5, z6, z7]
superpotential: 2*(z1*z5*z6 + z2*z4*z6 + z3*z4*z5 + z1*z4*z7 + z2*z5*z7 + z3*z6*z7 - z4*z5*z6*z7 + 1)
kahler: >-
  -log(2*im(z1)) - log(2*im(z2)) - log(2*im(z3)) - log(2*im(z4))
  - log(2*im(z5)) - log(2*im(z6)) - log(2*im(z7))
