# These cells ran in several kernels. `_enter_kernel` gives each kernel its own variables in this one process.
import copy as _copy
from collections.abc import Sequence as _Sequence

_KERNELS: "dict[int, dict[str, object]]" = {}
_CURRENT = [0]


def _enter_kernel(number: int, origin: int = 0, names: "_Sequence[str]" = ()) -> None:
    variables = globals()
    own = [name for name in variables if name not in _COMMON and not name.startswith("_")]
    _KERNELS[_CURRENT[0]] = {name: variables.pop(name) for name in own}
    if number not in _KERNELS:
        inherited = _KERNELS[number] = dict(_KERNELS.get(origin, {}))
        copies: dict[int, object] = {}
        for name in inherited.keys() & set(names):
            try:
                inherited[name] = _copy.deepcopy(inherited[name], copies)
            except TypeError:  # A module, for one, cannot be copied and need not be.
                continue
    variables.update(_KERNELS[number])
    _CURRENT[0] = number


_COMMON = set(globals())
