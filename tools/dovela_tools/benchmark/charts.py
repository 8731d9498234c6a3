"""What the charts share: their colours, and files that change only when the figures do."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from dovela.files import replacing

U55_COLOUR, U85_COLOUR, DOVELA_COLOUR = "#c3c9d1", "#7d8794", "#1f66b5"
SPEED_AXIS = "Speed per clock, Ethos-U85 = 1"


def save_chart(figure: Figure, path: Path) -> None:
    with (
        matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}),
        replacing(path) as draft,
    ):
        figure.savefig(draft, metadata={"Date": None, "Creator": None})
