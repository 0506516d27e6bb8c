"""An interactive course in reading maps and clusters. This package holds its content, and knows nothing of Dash."""

from somlab.lessons.controls import Box, Choice, Point, Points, Presets, Seed, Shuffle, Slider, Switch
from somlab.lessons.course import Lesson, Part, lessons, part
from somlab.lessons.questions import Calculate, Choose, Question, Task, challenge, yes_or_no
from somlab.lessons.scene import Cell, Frame, Plot, Scene, Table

__all__ = [
    "Box",
    "Calculate",
    "Cell",
    "Choice",
    "Choose",
    "Frame",
    "Lesson",
    "Part",
    "Plot",
    "Point",
    "Points",
    "Presets",
    "Question",
    "Scene",
    "Seed",
    "Shuffle",
    "Slider",
    "Switch",
    "Table",
    "Task",
    "challenge",
    "lessons",
    "part",
    "yes_or_no",
]
