"""What all pictures share: a figure that a notebook can show, labels, and the file."""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from matplotlib import font_manager, rc_context
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from corpora.errors import InputError
from corpora.files import new_file
from corpora.printable import one_line
from corpora.store.layout import require_harmless

BLUE, ORANGE = "#2a6f97", "#c8641e"
_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
_LONGEST_LABEL = 40


class Picture(Figure):
    """A figure that needs neither pyplot nor a screen."""

    @classmethod
    def of_size(cls, width: float, height: float, layout: str | None = None) -> "Picture":
        picture = cls(figsize=(width, height), dpi=150, layout=layout)  # type: ignore[arg-type]
        FigureCanvasAgg(picture)
        return picture

    def draw(self, renderer: RendererBase) -> None:
        texts = [text for text in self.findobj(Text) if not text.get_text().isascii()]
        families = fonts_for("".join(text.get_text() for text in texts))
        for text in texts:
            text.set_fontfamily(families)
        super().draw(renderer)

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", dpi=100, bbox_inches="tight")
        return buffer.getvalue()

    def svg(self) -> bytes:
        """The same bytes for the same picture."""
        buffer = io.BytesIO()
        with rc_context({"svg.hashsalt": "phrasespace"}):
            self.savefig(buffer, format="svg", bbox_inches="tight", metadata={"Date": None})
        return buffer.getvalue()

    def write(self, path: str | os.PathLike[str], force: bool) -> None:
        with new_file(path, force, binary=True) as file:
            self.savefig(file, format=Path(path).suffix.lower()[1:], bbox_inches="tight")


def require_picture_path(path: str | os.PathLike[str], inputs: Iterable[str]) -> None:
    if Path(path).suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path}: end the picture's name with {', '.join(_SUFFIXES)}.")
    require_harmless([path], inputs)


def fonts_for(text: str) -> list[str]:
    """Matplotlib's own font, and those of this computer that have the letters which it lacks."""
    missing = {ord(it) for it in text if it.isprintable() and not it.isspace()}
    families: list[str] = []
    for path in _font_files():
        with suppress(OSError, RuntimeError):  # a damaged font, or one of coloured pictures
            font = font_manager.get_font(path)
            if (found := set(filter(font.get_char_index, missing))) or not families:
                if font.family_name not in font_manager.get_font_names():
                    font_manager.fontManager.addfont(path)
                families.append(font.family_name)
                missing -= found
        if not missing:
            return families
    letters = "".join(map(chr, sorted(missing)[:5]))
    raise InputError(
        f"No font here has the letters {letters}. Install Noto Sans for their script, from "
        "fonts.google.com/noto. On Debian or Ubuntu: apt install fonts-noto-cjk fonts-noto-core"
    )


def _font_files() -> Iterator[str]:
    """Matplotlib's list would lack a font that was installed since it was made."""
    yield font_manager.findfont("DejaVu Sans")
    found = (path for path in font_manager.findSystemFonts() if "lastresort" not in path.lower())
    yield from sorted(found, key=lambda path: ("Regular" not in path, "Sans" not in path, path))


def short(label: str) -> str:
    return one_line(label[:_LONGEST_LABEL])


def label_points(axes: Axes, labels: Sequence[str], places: np.ndarray) -> None:
    """Put each label at the nearest spot beside its point that covers no other label or point."""
    axes.figure.canvas.draw()
    families = fonts_for("".join(map(short, labels)))
    pixels_per_point = axes.figure.dpi / 72
    points = axes.transData.transform(places) / pixels_per_point
    taken = np.hstack([points - 2.5, points + 2.5])
    for label, place, point in zip(labels, places, points, strict=True):
        text = axes.annotate(
            short(label),
            place,
            (0, 0),
            textcoords="offset points",
            fontsize=9,
            fontfamily=families,
            va="bottom",
            parse_math=False,
        )
        size = np.array(text.get_window_extent().size) / pixels_per_point
        lines = (0, 1, -1, 2, -2, 3, -3, 4, -4)
        offsets = np.array([(x, (y - 0.5) * size[1]) for y in lines for x in (4, -4 - size[0])])
        boxes = np.hstack([point + offsets, point + offsets + size])
        lower = np.maximum(boxes[:, None, :2], taken[:, :2])
        upper = np.minimum(boxes[:, None, 2:], taken[:, 2:])
        best = int(np.maximum(upper - lower, 0).prod(axis=2).sum(axis=1).round().argmin())
        text.xyann = tuple(offsets[best])
        taken = np.vstack([taken, boxes[best]])
        if best >= 2:
            end = (3 if best % 2 == 0 else -3, offsets[best][1] + size[1] / 2)
            line = {"arrowstyle": "-", "color": "0.6", "lw": 0.5, "shrinkA": 0}
            axes.annotate("", place, end, textcoords="offset points", arrowprops=line)
