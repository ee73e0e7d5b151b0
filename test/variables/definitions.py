"""A cell that defines one of everything. Its last function says whether all of it works."""

import abc
import collections
import dataclasses
import enum
import functools
import inspect
import pickle
import typing
import xml.dom.minidom
from fractions import Fraction

RATE = 3
T = typing.TypeVar("T")
square = lambda x: x * x  # noqa: E731


def scaled(x: int, *, by: int = 1) -> int:
    """Scales."""
    return x * RATE * by


def make_counter():
    count = 0

    def step():
        nonlocal count
        count += 1
        return count

    return step, lambda: count


step, peek = make_counter()
step()


@functools.lru_cache(maxsize=None)  # noqa: UP033
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def logged(function):
    @functools.wraps(function)
    def wrapper(*arguments):
        return "logged", function(*arguments)

    return wrapper


@logged
def doubled(x):
    return 2 * x


@functools.singledispatch
def kind_of(value):
    return "thing"


kind_of.register(int, lambda value: "number")


class Shape(abc.ABC):
    @abc.abstractmethod
    def area(self): ...

    def describe(self):
        return f"area {self.area()}"


class Square(Shape):
    made = 0

    def __init__(self, side: int):
        self.side = side
        Square.made += 1

    def area(self):
        return square(self.side)

    def describe(self):
        return f"square of {super().describe()}"

    @property
    def perimeter(self):
        return 4 * self.side

    @classmethod
    def unit(cls):
        return cls(1)

    @staticmethod
    def corners():
        return 4

    @functools.cached_property
    def diagonal(self):
        return self.side * 2**0.5


class Slotted:
    __slots__ = ("left", "right")


@dataclasses.dataclass(frozen=True, order=True)
class Point:
    x: int
    tags: tuple = dataclasses.field(default_factory=tuple)


class Colour(enum.Enum):
    RED = 1
    BLUE = 2

    def shout(self):
        return f"{self.name}!"


class Access(enum.IntFlag):
    READ = 1
    WRITE = 2


class Row(typing.NamedTuple):
    name: str
    size: int = 0


class Options(typing.TypedDict, total=False):
    depth: int


class Box(typing.Generic[T]):
    def __init__(self, item: T):
        self.item = item


class TooBigError(ValueError):
    pass


Pair = collections.namedtuple("Pair", "a b")
tile = Square(3)
tile_area = tile.area
slotted = Slotted()
slotted.left = Fraction(1, 3)
things = {"point": Point(1), Colour.RED: Access.READ | Access.WRITE, "row": Row("a"), "pair": Pair(1, 2), "box": Box(7)}
tally = collections.defaultdict(lambda: RATE)
names = tally.keys()
failure = TooBigError("too big")
tripled = functools.partial(scaled, by=1)


def check():
    global RATE
    assert scaled(2) == 6 and scaled.__doc__ == "Scales." and tripled(1) == 3
    assert str(inspect.signature(scaled)) == "(x: int, *, by: int = 1) -> int"
    assert "return x * RATE * by" in inspect.getsource(scaled)
    RATE = 10
    assert scaled(2) == 20 and tally["new"] == 10
    assert list(names) == ["new"] and (kind_of(1), kind_of("")) == ("number", "thing")
    assert (step(), peek()) == (2, 2)
    assert fibonacci(60) == 1548008755920
    assert doubled(2) == ("logged", 4) and doubled.__name__ == "doubled"
    assert type(tile) is Square and isinstance(tile, Shape) and tile_area.__self__ is tile
    assert (tile.describe(), tile.perimeter, tile.corners(), round(tile.diagonal)) == ("square of area 9", 12, 4, 4)
    assert Square.unit().side == 1 and Square.made == 2 and inspect.isabstract(Shape)
    assert slotted.left == Fraction(1, 3) and not hasattr(slotted, "right") and not hasattr(slotted, "__dict__")
    assert things["point"] == Point(1) < Point(2) and dataclasses.asdict(Point(5)) == {"x": 5, "tags": ()}
    assert Colour(1) is Colour.RED and Colour.BLUE.shout() == "BLUE!" and Access.WRITE in things[Colour.RED]
    assert things["row"] == Row("a", 0) and things["row"].name == "a" and things["pair"]._replace(a=0).b == 2
    assert Options(depth=1) == {"depth": 1} and Box[int](1).item == 1 and type(things["box"]) is Box
    assert isinstance(failure, TooBigError) and pickle.loads(pickle.dumps(Point(4))) == Point(4)
    assert xml.dom.minidom.parseString("<a/>").firstChild.tagName == "a"
    return "all works"
