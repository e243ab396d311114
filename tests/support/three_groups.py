"""A user's own spec with three groups, and vectors in which some jobs lean to each group."""

import json

import numpy as np

from support.planted import DIMENSIONS, vector
from unslant import Embedding

GROUPS = ("north", "south", "east")
CORNERS = np.array([[1, 0], [-0.5, 0.75**0.5], [-0.5, -(0.75**0.5)]])
"""Where each group lies in the plane of the first two axes."""
MEMBERS = {group: [f"{group}erner{n}" for n in range(8)] for group in GROUPS}
JOBS = {group: [f"{group}job{n}" for n in range(40)] for group in GROUPS}


def embedding():
    random = np.random.default_rng(0)

    def row(plane, person=0.0, noise=None):
        noise = random.normal(size=DIMENSIONS - 3) if noise is None else noise
        return np.concatenate([plane, [person], noise / np.linalg.norm(noise)])

    shared = random.normal(size=(8, DIMENSIONS - 3))
    rows = {f"word{n}": row(random.normal(size=2) / 20) for n in range(400)}
    for group, corner in zip(GROUPS, CORNERS, strict=True):
        rows |= {word: row(corner, 1.0, shared[n]) for n, word in enumerate(MEMBERS[group])}
        rows |= {word: row(0.4 * corner) for word in JOBS[group]}
    return Embedding.from_array(list(rows), list(rows.values()), "compass")


def write_spec(path, *, aligned):
    if aligned:
        body = f"[lists.pairs]\ntuples = {json.dumps(list(zip(*MEMBERS.values(), strict=True)))}"
    else:
        sets = (f"sets.{group} = {json.dumps(words)}" for group, words in MEMBERS.items())
        body = "\n".join(["[lists.groups]", *sets])
    path.write_text(f'groups = {json.dumps(GROUPS)}\n{body}\nrole = "fit"\n')
    return path


def lean(vectors):
    """The mean cosine of a job with its group's corner."""
    jobs = np.array([[vector(vectors, word) for word in JOBS[group]] for group in GROUPS])
    jobs /= np.linalg.norm(jobs, axis=2, keepdims=True)
    return float(np.einsum("gjd,gd->gj", jobs[:, :, :2], CORNERS).mean())
