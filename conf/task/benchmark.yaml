_target_: harness.tasks.benchmark.Benchmark
picture: true  # draw fit.png for a file or for noisy points
