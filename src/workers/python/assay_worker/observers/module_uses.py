"""What a statement owes to the user's modules: their files, what they read, their variables and their settings."""

from __future__ import annotations

import sys
from collections.abc import Iterable

from . import libraries
from .accesses import Accesses
from .effects import Effects
from .module_settings import ALL, RANDOM, TEXT, VARIABLES
from .reads import Reads, state_of
from .user_modules import STATE_PREFIX, LoadedModule, UserModules
from .variables import VariableFlow

_MODULE = "@uses:"
_CODE_RUNNERS = frozenset(("run_path", "run_module", "import_module", "exec_module"))


class ModuleUses:
    def __init__(self, modules: UserModules, flow: VariableFlow, reads: Reads) -> None:
        self._modules = modules
        self._flow = flow
        self._reads = reads

    def follow(self, effects: Effects, *, draws: bool) -> set[str]:
        """Returns the modules that the statement's variables may now hold."""
        any_code = effects.opaque or not effects.called.isdisjoint(_CODE_RUNNERS)
        names = set(self._modules.loaded) if any_code else effects.modules | effects.carried_as(_MODULE)
        used = self._modules.reached_from(names)
        self._look_for_missing([*effects.imported, *(name for module in used for name in module.source.imports)])
        for path in effects.scripts:
            # Outside the workspace, the opening of a file of code is not recorded.
            if (label := self._reads.paths.label_of_code(path)) and (opened := state_of(path)):
                self._reads.add(label, opened)
        if not self._modules.loaded:
            return set()
        for module in used:
            effects.uses.add(module.state)
            effects.packages.update(name.partition(".")[0] for name in module.source.imports)
            effects.called |= module.source.called & {"Parallel", "delayed"}
            effects.native = True
        for module in self._modules.reached_from([*names, *self._follow_settings(effects, draws=draws)]):
            self._reads.add_all(module.inputs)
        # A container that was imported from a module is part of that module's state.
        states = {held for held in effects.carried if held.startswith(STATE_PREFIX)}
        effects.uses |= states
        if not self._flow.carriers(states).isdisjoint(effects.changes):
            effects.changes |= states
        self._find_shared(used, effects)
        return {_MODULE + module.name for module in used if module.name in names}

    def split_import(self, effects: Effects, accesses: Accesses) -> Effects:
        """What an import reads goes into the values that it copies. A module or a function is renewed by a reload.

        Moves those values out of `effects`, into the effects of the loading.
        """
        loading = Effects()
        modules = self._modules.reached_from(effects.modules)
        for module in modules:
            self._reads.add_all(module.inputs)
        states = {module.state for module in modules}
        bound = effects.imports if modules else set()
        copied = {name for name in bound if libraries.kind_of(self._flow.namespace.get(name))[0] != "library"}
        loading.uses = states if copied else set()
        loading.defines = copied & effects.defines
        loading.changes = copied - effects.defines
        for name in copied:
            self._flow.share(name, states)
        for names in (effects.defines, effects.changes, effects.imports):
            names -= copied
        # What a library reads as it loads are its options, such as a `matplotlibrc`.
        known = {label for module in modules for label in module.inputs.reads}
        if any(not label.endswith(".py") for label in accesses.reads.keys() - known):
            loading.changes.add("@settings")
        return loading

    def _look_for_missing(self, imported: Iterable[str]) -> None:
        """Code that does without a module, after `except ImportError`, would use one that arrived."""
        for package in {name.partition(".")[0] for name in imported} - sys.modules.keys():
            if package in self._modules.missing:
                self._reads.look_for(self._reads.paths.path_of(package + ".py"))

    def _follow_settings(self, effects: Effects, *, draws: bool) -> list[str]:
        """The modules whose settings may have reached the statement."""
        setters = [
            module for module in self._modules.loaded.values() if module.source.settings | module.dropped_settings
        ]
        scopes = self._scopes(effects) if setters else set()
        for module in setters:
            if any(draws or setting.scope in scopes for setting in module.dropped_settings):
                self._reads.statement.doubt_source(
                    f"An option that the module {module.name} no longer sets may still be in force. Restart the kernel."
                )
        return [
            module.name for module in setters if any(draws or own.scope in scopes for own in module.source.settings)
        ]

    def _scopes(self, effects: Effects) -> set[str]:
        names = effects.defines | effects.changes
        scopes = {ALL, *effects.packages}
        if any(name[0] == "@" and name.endswith("random") for name in effects.uses) or "torch" in scopes:
            scopes.add(RANDOM)
        if self._reads.statement.variables:
            scopes.add(VARIABLES)
        if not scopes.isdisjoint(libraries.NATIVE_PACKAGES):
            scopes.update(TEXT for name in names if libraries.holds_text(self._flow.namespace.get(name)))
        return scopes

    def _find_shared(self, modules: list[LoadedModule], effects: Effects) -> None:
        """A function may hand out one of its module's objects, or keep one that it was given."""
        own = {module.state: parts for module in modules if (parts := libraries.parts_of(module.objects))}
        for name in effects.uses | effects.defines | effects.changes if own else ():
            parts = libraries.parts_of([self._flow.namespace.get(name)])
            self._flow.share(name, {state for state in own if not parts.isdisjoint(own[state])})
