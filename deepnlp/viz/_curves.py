from __future__ import annotations

from typing import Any

from deepnlp._base.errors import InputError
from deepnlp._base.public import public
from deepnlp.viz._figures import new_figure, to_svg
from deepnlp.viz._svg import SVG


@public("deepnlp.viz")
def learning_curves(model: Any) -> SVG:
    """Draws a trained model's loss by epoch, and beside it any validation score.

    It needs matplotlib, from the extra ``plot``.
    """
    titles = {"loss": "Training loss", "score": "Validation score"}
    curves = {
        title: [(epoch["epoch"], epoch[key]) for epoch in model.history_ if epoch[key] is not None]
        for key, title in titles.items()
    }
    curves = {title: points for title, points in curves.items() if points}
    if not curves:
        raise InputError("the model has not been trained for any epoch")

    figure = new_figure(4.2 * len(curves), 3)
    panels = figure.subplots(1, len(curves), squeeze=False, sharex=True)[0]
    for panel, (title, points) in zip(panels, curves.items(), strict=True):
        panel.plot(
            *zip(*points, strict=True), marker="o" if len(points) <= 30 else "", markersize=4
        )
        panel.set(title=title, xlabel="Epoch")
        panel.locator_params(axis="x", integer=True, min_n_ticks=1)
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(axis="y", alpha=0.3)
        if title == titles["score"]:
            best = max(reversed(points), key=lambda point: point[1])
            panel.plot(*best, "o", color="C3", label=f"best: {best[1]:.4f}")
            panel.legend(loc="lower right", frameon=False)
    return to_svg(figure)
