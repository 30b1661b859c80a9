"""Labels the parts of generated landscapes, which scikit-image cuts into segments.

    python examples/scenes.py [PICTURE.png]

A lake has the sky's colour, and the light changes from one image to the next, so a segment's own
colour is not enough. It needs scikit-image, and matplotlib for the picture.
"""

import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from skimage import draw, graph, segmentation

from deepnlp import MLPClassifier, Scene, SceneParse, SceneParser

SIDE = 64
LABELS = np.array(["sky", "grass", "lake", "house", "tree"])
COLORS = np.array(
    [(0.45, 0.6, 0.85), (0.35, 0.6, 0.3), (0.45, 0.6, 0.85), (0.7, 0.4, 0.3), (0.25, 0.5, 0.25)]
)
LABEL_COLORS = ["lightcyan", "palegreen", "cornflowerblue", "salmon", "mediumseagreen"]


class Landscape(NamedTuple):
    image: NDArray[np.float64]
    segments: NDArray[np.int_]  # Each pixel's.
    scene: Scene
    labels: list[str]


def paint(rng: np.random.Generator) -> NDArray[np.int_]:
    """Each pixel's class."""
    classes = np.zeros((SIDE, SIDE), int)
    horizon = rng.integers(16, 44)
    classes[horizon:] = 1
    lake, house, tree = rng.permutation([12, 32, 52]) + rng.integers(-3, 4, 3)
    classes[draw.ellipse(horizon + 13, lake, 7, 16, shape=classes.shape)] = 2
    classes[horizon - 10 : horizon + 4, house - 8 : house + 8] = 3
    classes[draw.disk((horizon - 6, tree), 9, shape=classes.shape)] = 4
    return classes


def make_landscape(rng: np.random.Generator) -> Landscape:
    classes = paint(rng)
    light = rng.uniform(0.7, 1.15)
    image = (light * COLORS[classes] + rng.normal(0, 0.04, (SIDE, SIDE, 3))).clip(0, 1)
    segments = segmentation.slic(image, n_segments=50, sigma=1, start_label=0)
    numbers = np.arange(segments.max() + 1)

    heights, widths = np.indices(classes.shape) / SIDE
    planes = [*image.transpose(2, 0, 1), heights, widths]
    means = np.column_stack([ndimage.mean(plane, segments, numbers) for plane in planes])
    scene = Scene(5 * (means - 0.5), list(graph.RAG(segments).edges))
    commonest = [np.bincount(classes[segments == number]).argmax() for number in numbers]
    return Landscape(image, segments, scene, LABELS[commonest].tolist())


def regions(parse: SceneParse, count: int) -> NDArray[np.int_]:
    """Each segment's region, at the point where the merging has left this many."""
    owners = np.arange(len(parse.labels))
    for node, children in enumerate(parse.merges[: len(owners) - count], start=len(owners)):
        owners[np.isin(owners, children)] = node
    return owners


def plot(landscape: Landscape, parse: SceneParse, path: Path) -> None:
    from matplotlib.colors import to_rgba_array
    from matplotlib.figure import Figure

    image, segments = landscape.image, landscape.segments
    figure = Figure(figsize=(9, 3.3), layout="constrained")
    panels: Any = figure.subplots(1, 3)
    views = {"Segments": segments, "The last five nodes": regions(parse, 5)[segments]}
    for panel, (title, parts) in zip(panels, views.items(), strict=False):
        panel.imshow(segmentation.mark_boundaries(image, parts, (1, 1, 1), mode="subpixel"))
        panel.set_title(title)
    classes = np.array([LABELS.tolist().index(label) for label in parse.labels])
    panels[2].imshow(to_rgba_array(LABEL_COLORS)[classes[segments]])
    panels[2].set_title("Labels")
    for number in np.unique(classes):
        row, column = ndimage.maximum_position(
            ndimage.distance_transform_edt(np.pad(classes[segments] == number, 1))
        )
        panels[2].text(column - 1, row - 1, LABELS[number], ha="center", va="center")
    for panel in panels:
        panel.set_axis_off()
    figure.savefig(path, dpi=80)


def main(picture: Path | None = None, images: int = 300) -> None:
    rng = np.random.default_rng(0)
    train, test = ([make_landscape(rng) for _ in range(count)] for count in (images, images // 3))

    def segments_of(landscapes: list[Landscape]) -> tuple[NDArray[Any], NDArray[Any]]:
        features = np.concatenate([item.scene.features for item in landscapes])
        return features, np.concatenate([item.labels for item in landscapes])

    alone = MLPClassifier().fit(*segments_of(train)).score(*segments_of(test))
    parser = SceneParser().fit([item.scene for item in train], [item.labels for item in train])
    in_tree = parser.score([item.scene for item in test], [item.labels for item in test])
    print(f"Accuracy on segments, each alone: {alone:.3f}; in their scene's tree: {in_tree:.3f}")
    if picture is not None:
        plot(test[0], parser.parse([test[0].scene])[0], picture)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else None)
