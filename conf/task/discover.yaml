_target_: harness.tasks.discover.Discover
max_degree: 6  # the degree of the relations is raised up to this,
max_monomials: 500  # or until there are more monomials than this
symbolic_timeout: 120  # seconds to solve and prove one component
search_timeout: 50  # CPU seconds to search for the critical points of dataset=potential
figures: true  # draw the convergence, gradient, corner, dimension and cluster plots
n_points: 100000  # the size of dataset=sugra5, unless dataset.n_points is set
