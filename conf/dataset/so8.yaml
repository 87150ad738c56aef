# SO(8) gauged supergravity, truncated to seven chiral fields (Bobev, Fischbacher and Pilch, arXiv:1909.10969).
defaults:
  - potential
  - _self_

complex: [z1, z2, z3, z4, z5, z6, z7]
superpotential: >-
  sqrt(2)*(z1*z2*z3*z4*z5*z6*z7 + 1
  + z1*z2*z3*z7 + z1*z2*z5*z6 + z1*z3*z4*z5 + z1*z4*z6*z7 + z2*z3*z4*z6 + z2*z4*z5*z7 + z3*z5*z6*z7
  + z1*z2*z4 + z1*z3*z6 + z1*z5*z7 + z2*z6*z7 + z2*z3*z5 + z3*z4*z7 + z4*z5*z6)
kahler: >-
  -log(1 - abs(z1)**2) - log(1 - abs(z2)**2) - log(1 - abs(z3)**2) - log(1 - abs(z4)**2)
  - log(1 - abs(z5)**2) - log(1 - abs(z6)**2) - log(1 - abs(z7)**2)
