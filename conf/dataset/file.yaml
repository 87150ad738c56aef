_target_: harness.datasets.File
path: null  # text (also .gz), .xlsx, .npy, .npz or Parquet; in a sweep also a folder or a pattern
names: null  # [x,y,z], in place of the file's own; x1, x2, ... if it has none
transform: null  # "x4 = exp(x4); r = sqrt(x**2 + y**2)" replaces or adds columns
columns: null  # the variables, by name or by number from 1; every column of numbers if null
targets: null  # known relations: "x**2 + y**2 = 1; z = x*y", a list, or a mapping from names
sigma: null  # known standard errors, as numbers or columns: 0.1, [0.1,dy] or {y:dy}
dimension: null  # of the variety, if known
held_out: 0.0  # share of the distinct rows kept from the fit, on which the residual is measured
seed: ${seed}

# Needed only where the file is ambiguous:
header: null  # the line with the column names, true for the first, or false
separator: null  # comma, semicolon, tab, pipe or whitespace
decimal: null  # point (1,234.5) or comma (1.234,5)
encoding: utf-8-sig
array: null  # the array of an .npz file
sheet: null  # the sheet of an .xlsx file
