"""The class behind each choice of the Source setting."""

from .beds import Disc, Line, Point, Ring
from .picture import Picture
from .source import Source
from .thrown import Explosion, Fireball, Flamethrower

SOURCES: dict[str, type[Source]] = {
    "disc": Disc,
    "line": Line,
    "point": Point,
    "ring": Ring,
    "image": Picture,
    "text": Picture,
    "object": Picture,
    "explosion": Explosion,
    "fireball": Fireball,
    "flamethrower": Flamethrower,
}
