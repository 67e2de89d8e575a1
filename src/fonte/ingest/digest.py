"""A name for whatever shapes a result, by which to tell whether the result still holds."""

import hashlib
import json
from functools import cache
from importlib.metadata import version


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, default=repr).encode()).hexdigest()


@cache
def release() -> str:
    return version("fonte")
