"""Writes small, sound, made-up inputs for each parser to start from. Usage: seeds.py FOLDER"""

import io
import json
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import scipy.io

BITS = np.random.default_rng(1).random((3, 2, 5, 3)) < 0.5
RECORD = '{"id": "a", "iris_codes": "3q2+7w==", "mask_codes": "/////w==", "iris_code_version": "v0.1"}'


def saved(save: Callable[[io.BytesIO], object]) -> bytes:
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def shard(number: int) -> str:
    distances = [0.1 + 0.3 * number, *(0.4 + step / 100 for step in range(19))]
    named = [[distance, f"{number}-{rank}"] for rank, distance in enumerate(distances[:10])]
    findings = {"recapture": False, "subjects": 20, "distances": distances, "named": named}
    return json.dumps({"search": 1, "shard": number, "shards": 2, "named": 10, "findings": findings})


def masek(compressed: bool) -> bytes:
    arrays = {"template": BITS[0].reshape(2, 15) * 1.0, "mask": BITS[1].reshape(2, 15)}
    return saved(lambda file: scipy.io.savemat(file, arrays, do_compression=compressed))


SEEDS: dict[str, list[str | bytes]] = {
    "json": [RECORD, f"{RECORD}\n{RECORD}\n", f"[{RECORD}, {RECORD}]"],
    "csv": ["id,code,mask\na,deadbeef,ffffffff\n", "Title\r\nID;Code;Mask\r\n'=b;3q2+7w==;/////w==\r\n"],
    "bin": [bytes(range(16))],
    "mat": [masek(False), masek(True)],
    "npz": [
        saved(lambda file: np.savez(file, codes=BITS, masks=BITS, ids=np.arange(3), max_shift=1)),
        saved(lambda file: np.savez_compressed(file, codes=BITS, ids=np.array(["a", "b", "c"]))),
    ],
    "scores": ["9,1,2\n1,8,-1\n2,NA,7\n", ",a,b\na,9,1\nb,2,8\n", "probe;reference;score\na;a;0,9\na;b;0,1\nb;b;0,8\n"],
    "attempts": [
        "subject,failures,attempts\na,1,10\nb,0,10\nc,7,12\n",
        (
            "Log\nSubject;Visit;Device;Time;Result;Kind\na;1;d;2026-01-02T10:00:00Z;rejected;genuine\n"
            "a;1;d;13/01/2026 10:01;accepted;genuine\nb;2;e;2 Jan 2026;not acquired;impostor\n"
        ),
    ],
    "shard": [f"{shard(0)}\n{shard(1)}"],
}

for name, seeds in SEEDS.items():
    folder = Path(sys.argv[1], name)
    folder.mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(seeds):
        (folder / f"seed-{index}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
