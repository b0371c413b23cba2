import mtesim

regions = mtesim.run("gemm", {"store_check.in_flight": 2}, machine="pixel8-x3", engine="quick")
print(regions.cycles.sum(), regions.attrs["exit"])

points = mtesim.sweep("store-loop", {"adds": [0, 4, 8]}, engine="quick", out="out/adds")
print(points.query("role == 'point'")[["adds", "slowdown"]])

errors = mtesim.compare("validation/simulated/quick.csv")
print(errors.attrs["holdout"]["mean_abs_error_pct"])
