"""R's graphics devices: plots that go to files, and the plots of a script."""

import atexit
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from rstep.arguments import abbreviable, choose, number
from rstep.errors import ArgumentError, caller_frame, warn
from rstep.plots.colours import colour
from rstep.plots.device import start_page, write_pages
from rstep.plots.state import DEFAULTS, Device, Output, devices

if TYPE_CHECKING:
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

FileName = str | os.PathLike[str]

PAGE_NUMBER = re.compile(r"%(0?\d?)d")
MOST_PIXELS = 20_000
MOST_DEVICES = 63
# matplotlib warns of more than twenty open figures.
HELD_BY_SCRIPT = 10
UNITS_PER_INCH = {"in": 1, "cm": 2.54, "mm": 25.4}


def _laid_out(figure: "Figure") -> "Figure":
    """With its layout settled. `savefig` would draw a figure that has a layout engine twice."""
    if (engine := figure.get_layout_engine()) is not None:
        engine.execute(figure)
        figure.set_layout_engine(None)
    return figure


@dataclass
class OneFile:
    """A PDF with a page for each figure. It is made when its first page is written."""

    path: Path
    held: int = 1
    document: "PdfPages | None" = None

    def write(self, figure: "Figure") -> None:
        from matplotlib.backends.backend_pdf import PdfPages

        if self.document is None:
            self.document = PdfPages(self.path)
        self.document.savefig(_laid_out(figure))

    def close(self) -> None:
        if self.document is not None:
            self.document.close()


@dataclass
class FilePerPage:
    """Files whose name has the page's number in place of a %d. Without a path, pages are discarded."""

    path: Path | None
    format: str
    held: int = 1
    count: int = 0

    def write(self, figure: "Figure") -> None:
        if self.path is None:
            return
        self.count += 1
        name = PAGE_NUMBER.sub(lambda place: format(self.count, place[1]), self.path.name)
        if self.count == 2 and name == self.path.name:
            warn(f"{name} holds only the last page; put %d in its name to keep each")
        _laid_out(figure).savefig(self.path.with_name(name), format=self.format, dpi="figure")

    def close(self) -> None:
        pass


@dataclass
class Screen:
    """Shows the open figures whenever there are many, and waits until they are closed."""

    held: int = HELD_BY_SCRIPT

    def write(self, figure: "Figure") -> None:
        import matplotlib.pyplot as plt

        if plt.fignum_exists(figure.number):
            plt.show()

    def close(self) -> None:
        pass


def _path(file: FileName) -> Path:
    path = Path(file).expanduser().absolute()
    if not path.parent.is_dir():
        raise ArgumentError(f"cannot write {os.fspath(file)}: there is no folder {path.parent}")
    return path


def _open(
    name: str, output: Output, inches: tuple[float, float], dpi: float, pointsize: float, bg: str
) -> None:
    if len(devices) > MOST_DEVICES:
        raise ArgumentError("too many devices are open; close each with dev_off()")
    for side, size in zip(("width", "height"), inches, strict=True):
        number(f"the {side} in pixels", size * dpi, 1, MOST_PIXELS)
    # matplotlib cuts 199.99999 pixels down to 199.
    width, height = (size + 1e-9 if size * dpi % 1 > 1 - 1e-9 else size for size in inches)
    device = Device(name, output=output, figure_settings={"figsize": (width, height), "dpi": dpi})
    if bg not in ("white", "transparent"):
        device.figure_settings["facecolor"] = colour(bg)
    if number("pointsize", pointsize, 1) != DEFAULTS["ps"]:
        device.changed["ps"] = pointsize
    devices.append(device)
    _finish_at_exit()


def _finish_at_exit() -> None:
    # Handlers run in reverse order, and pyplot's own destroys the figures.
    import matplotlib.pyplot  # noqa: F401

    atexit.unregister(graphics_off)
    atexit.register(graphics_off)


@abbreviable
def pdf(
    file: FileName | None = "Rplots.pdf",
    width: float = 7,
    height: float = 7,
    onefile: bool = True,
    *,
    family: str = "",
    bg: str = "transparent",
    pointsize: float = 12,
    **others: Any,
) -> None:
    """R's `pdf`: later plots go to the pages of a file, until `dev_off()`. Sizes are in inches.

    >>> from rstep import *
    >>> pdf(None)
    >>> plot([1, 2, 3]).figure.get_size_inches().tolist()
    [7.0, 7.0]
    >>> closed = dev_off()
    """
    _pass_over("pdf", others)
    path = None if file is None else _path(file)
    output = (
        OneFile(path) if path and onefile and not PAGE_NUMBER.search(path.name) else FilePerPage(path, "pdf")
    )
    _open("pdf", output, (number("width", width), number("height", height)), 100, pointsize, bg)
    if family not in ("", "Helvetica"):
        devices[-1].changed["family"] = {"Times": "serif", "Courier": "mono"}.get(family, family)


def _pass_over(name: str, others: dict[str, Any]) -> None:
    if others:
        warn(f"{name} has no use for {', '.join(others)} here")


@abbreviable
def svg(
    filename: FileName = "Rplot%03d.svg",
    width: float = 7,
    height: float = 7,
    pointsize: float = 12,
    *,
    bg: str = "white",
    **others: Any,
) -> None:
    """R's `svg`: like `pdf`, with a file for each page.

    >>> svg("figure%d.svg")
    >>> closed = dev_off()
    """
    _pass_over("svg", others)
    inches = (number("width", width), number("height", height))
    _open("svg", FilePerPage(_path(filename), "svg"), inches, 72, pointsize, bg)


def _bitmap(kind: str) -> Any:
    def device(
        filename: FileName = f"Rplot%03d.{kind}",
        width: float = 480,
        height: float = 480,
        units: str = "px",
        pointsize: float = 12,
        bg: str = "white",
        res: float | None = None,
        **others: Any,
    ) -> None:
        _pass_over(kind, others)
        dpi = 72 if res is None or res != res else number("res", res, 1)
        per_inch = UNITS_PER_INCH.get(choose("units", units, ["px", *UNITS_PER_INCH]), dpi)
        inches = (number("width", width) / per_inch, number("height", height) / per_inch)
        _open(kind, FilePerPage(_path(filename), kind), inches, dpi, pointsize, bg)

    device.__name__ = device.__qualname__ = kind
    device.__doc__ = f"""R's `{kind}`: later plots go to files until `dev_off()`. A %d in the name numbers them.

    >>> {kind}("figure%d.{kind}", width=800, height=600)
    >>> closed = dev_off()
    """
    return abbreviable(device)


png = _bitmap("png")
jpeg = _bitmap("jpeg")
tiff = _bitmap("tiff")


@abbreviable
def dev_new(width: float | None = None, height: float | None = None) -> None:
    """R's `dev.new`: starts a figure with the default settings. Sizes are in inches.

    >>> from rstep import *
    >>> dev_new(width=8, height=3)
    >>> plot([1, 2, 3]).figure.get_size_inches().tolist()
    [8.0, 3.0]
    >>> graphics_off()
    """
    _reset(devices[-1])
    if width is not None or height is not None:
        sides = (
            7 if side is None else number("a side", side, 0.1, MOST_PIXELS / 100) for side in (width, height)
        )
        devices[-1].figure_settings["figsize"] = tuple(sides)
    start_page()


def _reset(device: Device) -> None:
    size = device.figure_settings if len(devices) > 1 else {}
    devices[-1] = Device(device.name, output=device.output, pages=device.pages, figure_settings=size)


def dev_off() -> pd.Series:
    """R's `dev.off`: finishes the file that `pdf` or `png` began. Without one, it resets `par`.

    >>> graphics_off()
    >>> dev_off().to_dict()
    {'null device': 1}
    """
    if len(devices) == 1:
        _reset(devices[0])
    else:
        _finish(devices.pop())
    number = len(devices) + devices[0].has_drawn
    return pd.Series({devices[-1].name if number > 1 else "null device": number})


def _finish(device: Device) -> None:
    if device.output is not None:
        try:
            write_pages(device, 0)
        finally:
            device.output.close()


def graphics_off() -> None:
    """R's `graphics.off`: finishes all files, and resets `par`.

    >>> graphics_off()
    """
    while len(devices) > 1:
        dev_off()
    dev_off()


def keep_plots() -> None:
    """In a script, keeps every later plot: it is shown if there is a screen, else written to Rplots.pdf.

    In a notebook, at the prompt and in an imported module this does nothing.

    >>> keep_plots()
    """
    main = vars(sys.modules["__main__"])
    if caller_frame().f_globals is not main or "__file__" not in main or "get_ipython" in main:
        return
    if devices[0].output is None:
        import matplotlib.pyplot as plt
        from matplotlib.backends import backend_registry

        has_screen = backend_registry.resolve_backend(plt.get_backend())[1] is not None
        devices[0].output = Screen() if has_screen else OneFile(_path("Rplots.pdf"), HELD_BY_SCRIPT)
        atexit.register(lambda: _finish(devices[0]))
