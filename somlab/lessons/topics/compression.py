"""Lesson 10: a picture's pixels are rows, and k centres are a palette."""

import math
from functools import cache, lru_cache

import numpy as np
from sklearn.datasets import load_sample_image

from somlab.arrays import Floats
from somlab.cluster import KMeans
from somlab.lessons import Box, Calculate, Choice, Frame, Lesson, Plot, Scene, Slider, challenge, draw, part, shown
from somlab.phrases import count, number, percent
from somlab.plots import theme

# Both come with scikit-learn.
PICTURES = {
    "Palace": ("china.jpg", "danielbuechele on Flickr, CC BY 2.0"),
    "Flower": ("flower.jpg", "vultilion on Flickr, CC BY 2.0"),
}
CURVE = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)
GOOD_ENOUGH = 25  # an error that both pictures reach well within the slider's range


@cache
def _pixels(picture: str) -> Floats:
    """The picture at half its size, which keeps the slider quick."""
    full = load_sample_image(PICTURES[picture][0])[:426]
    return full.reshape(213, 2, 320, 2, 3).mean(axis=(1, 3))


@cache
def _original(picture: str) -> str:
    return draw.encode(_pixels(picture), "jpeg")


@lru_cache(64)
def _palette(picture: str, k: int) -> tuple[KMeans, float]:
    """The model, and the root of its mean squared error over all pixels. It is trained on one in ten."""
    X = _pixels(picture).reshape(-1, 3)
    model = KMeans(n_clusters=k, n_init=1, effort=0).fit(X[::10])
    return model, float(np.sqrt(((X - model.cluster_centers_[model.predict(X)]) ** 2).sum(axis=1).mean()))


def _photo(title: str, source: str) -> Plot:
    box = Box(0, 320, 0, 213)
    return draw.space(title, [draw.dots([])], box, images=[draw.image(source, box)])


@part(
    "Clustering as compression",
    """
    A picture is a table. Each pixel is a row with three features: red, green and blue, at 8 bits each.

    Cluster the pixels, and paint each with its centre. Now we need store only a **palette** of k colours, and a short
    number for each pixel. That is **vector quantisation**.

    The picture has no natural groups, and it does not matter: k sets the trade between size and error. Customer
    segments often work the same way, as a few types that stand in for many people.
    """,
    picture=Choice("Picture", list(PICTURES)),
    k=Slider("Colours, k", 1, CURVE[-1], 4),
)
def palette(picture: str, k: int) -> Scene:
    pixels, (model, error) = _pixels(picture), _palette(picture, k)
    labels, colors = model.predict(pixels.reshape(-1, 3)), model.cluster_centers_
    order = np.argsort(colors.sum(axis=1))
    marker = {"color": theme.hex_colors(colors[order]), "line": {"color": draw.GRAY, "width": 0.5}}
    swatches = {"type": "bar", "y": np.bincount(labels, minlength=k)[order] / len(labels), "marker": marker}
    errors = [draw.curve(CURVE, [_palette(picture, n)[1] for n in CURVE], size=5), draw.rings([k, error], size=15)]
    panels = [
        _photo(f"Photo: {PICTURES[picture][1]}", _original(picture)),
        _photo(f"In {count(k, 'colour')}", draw.encode(colors[labels].reshape(pixels.shape))),
        draw.chart("Typical error of a pixel", errors, "Colours", draw.axis(rangemode="tozero")),
        draw.chart(
            "The palette, by share of pixels", [swatches], draw.axis(visible=False), draw.axis(tickformat=".0%")
        ),
    ]
    bits = math.ceil(math.log2(k))
    size = (bits * len(labels) + 24 * k) / (24 * len(labels))
    caption = (
        f"With its palette the picture takes **{percent(size)}** of the space. A pixel is off by **{number(error)}**."
    )
    fewest = next(n for n in range(1, CURVE[-1]) if shown.number(_palette(picture, n)[1]) < GOOD_ENOUGH)
    questions = [
        Calculate(
            f"How many whole bits does a pixel need, to name one of {count(k, 'colour')}?",
            bits,
            f"Each bit doubles the choice, so {count(bits, 'bit')} can name {2**bits}. The original needs 24.",
        ),
        challenge(
            f"Find the fewest colours that bring the error under {GOOD_ENOUGH}.",
            k == fewest,
            f"It takes {k}. The first few colours help most, and then the curve flattens out.",
            f"It is {number(error)} now. Try {'fewer' if k > fewest else 'more'}.",
        ),
    ]
    return Scene([Frame(panels, caption)], questions, "ab ab ab cd cd")


LESSON = Lesson(10, "Clustering as compression", "Repaint a photograph in k colours.", [palette])
