"""The columns of a study's long tables."""

IDENTITY = ["image", "sigma", "seed", "method", "variant"]
CELL = [*IDENTITY, "noise"]
MEASURED = ["psnr", "ssim", "pixels"]
STAGES = ["decompose", "adapt", "denoise"]
TRACE = ["sha256", "code", "job", "versions", "settings", "auto", "noisy", "dictionary", "result"]
# A swept setting that has one of these names gets a prefix.
SCORES_COLUMNS = {*CELL, *MEASURED, "status", "log", "seconds", "note"}
_IN_REPORTS = "n planned set real oracle label entry images behind ci95 lead"
# A user's metric may have none of these.
OWN_COLUMNS = {*SCORES_COLUMNS, *STAGES, *TRACE, "colour", *_IN_REPORTS.split()}
