"""Prints the seconds that wolfgate and open-iris take for one synthetic pair. Runs in open-iris's environment."""

import iris
from common import OPEN_IRIS, Database, harness, policy, race, require_equal, template

eyes = harness.population(1, 2, 1)
pair = list(zip(eyes["codes"], eyes["masks"], strict=True))
theirs = [
    iris.IrisTemplate(
        iris_codes=[code[..., :2], code[..., 2:]], mask_codes=[mask[..., :2], mask[..., 2:]], iris_code_version="v0.1"
    )
    for code, mask in pair
]
matcher = iris.HammingDistanceMatcher(rotation_shift=15, normalise=False)
database, fixed, probe = Database(geometry=OPEN_IRIS), policy(harness.FIXED, 0.3), template(*pair[1])
database.enroll(0, template(*pair[0]))
require_equal(database.verify(0, probe, fixed).distance, matcher.run(*theirs))
print(*race(lambda: database.verify(0, probe, fixed), lambda: matcher.run(*theirs)))
