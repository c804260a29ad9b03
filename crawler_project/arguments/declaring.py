"""How a spider's arguments are declared, once: for validation, `scrapy describe` and the docs."""

import difflib
import re
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple, Self

from scrapy.settings import BaseSettings

from crawler_project.program import PROGRAM
from crawler_project.refusal import WrongArguments

#: From the text as typed to the value. Raises ValueError with the fix.
Reader = Callable[[Any], Any]
#: In place of a default.
REQUIRED: Any = object()


class Argument(NamedTuple):
    default: Any
    meaning: str
    readers: tuple[Reader, ...]
    sets: str | None
    changeable: bool
    member: Reader | None


def argument(
    default: Any,
    meaning: str,
    *readers: Reader,
    sets: str | None = None,
    changeable: bool = False,
    member: Reader | None = None,
) -> Any:
    """`sets` is a setting that gets the value. A `changeable` argument may differ between a job's runs.

    One that is written `name.MEMBER` is a dict, and `member` reads its keys.
    """
    return Argument(default, meaning, readers, sets, changeable, member)


class Declared:
    """The values of a subclass's arguments. pydantic would add a sixth to the start-up of every command."""

    declared: ClassVar[dict[str, Argument]] = {}

    def __init_subclass__(cls) -> None:
        attributes = [pair for base in reversed(cls.__mro__) for pair in vars(base).items()]
        cls.declared = {name: value for name, value in attributes if isinstance(value, Argument)}

    def __init__(self, values: Mapping[str, Any]) -> None:
        #: The names of those that are not left to their defaults.
        self.given = frozenset(values)
        vars(self).update({name: declared.default for name, declared in self.declared.items()}, **values)

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Raises WrongArguments with one line that names the argument and the fix."""
        values: dict[str, Any] = {}
        for name, value in given.items():
            group, _, member = name.partition(".")
            declared = cls.declared.get(group)
            if declared is None or bool(declared.member) != bool(member):
                raise WrongArguments(cls._unknown(name))
            try:
                if declared.member:
                    values.setdefault(group, {})[declared.member(member)] = _read(declared, value)
                else:
                    values[group] = _read(declared, value)
            except ValueError as error:
                raise _refusal(f"{name}: {error}") from None
        for name, declared in cls.declared.items():
            if declared.default is REQUIRED and name not in values:
                raise _refusal(f"{name}: this argument is required")
        arguments = cls(values)
        try:
            arguments.check()
        except ValueError as error:
            raise _refusal(str(error)) from None
        return arguments

    def check(self) -> None:
        """Raise ValueError if the values do not go together."""

    def apply(self, settings: BaseSettings) -> None:
        """Set the settings that the given arguments name."""
        for name in self.given:
            if setting := self.declared[name].sets:
                settings.set(setting, getattr(self, name), "cmdline")

    @classmethod
    def identity(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """Those of the given arguments that make a job what it is."""
        changeable = {name for name, declared in cls.declared.items() if declared.changeable}
        return {name: value for name, value in given.items() if name.partition(".")[0] not in changeable}

    @classmethod
    def spelling(cls, name: str) -> str:
        return f"{name}.NAME" if cls.declared[name].member else name

    @classmethod
    def default_in_words(cls, name: str) -> str:
        default = cls.declared[name].default
        if isinstance(default, bool):
            return "on" if default else "off"
        return "required" if default is REQUIRED else str(default or "")

    @classmethod
    def _unknown(cls, name: str) -> str:
        word = name.partition(".")[0].lower()
        usual = {"url": "seed", "start_url": "seed", "start_urls": "seeds", "limit": "max_pages"}
        if close := difflib.get_close_matches(usual.get(word, word), cls.declared, n=1):
            return f"{name}: no such argument. Did you mean {cls.spelling(close[0])}?"
        return f"{name}: no such argument. `{PROGRAM} describe SPIDER` lists them."


def _read(declared: Argument, value: Any) -> Any:
    """A caller in Python may give a number or a path, where the command line gives text."""
    if value is None and declared.default is None:
        return None
    if not isinstance(value, list | tuple | re.Pattern):
        value = str(value)
    for reader in declared.readers:
        value = reader(value)
    return value


def _refusal(message: str) -> WrongArguments:
    return WrongArguments(message if message.endswith("?") else f"{message}.")
