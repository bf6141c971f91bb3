import cv2
import numpy as np
import pytest

from truehand.model.frame import Frame
from truehand.observers.images import ImageFinder, Template
from truehand.recorder.icon_picture import without_background


def icon(paper, ink, middle):
    pixels = np.full((60, 60, 3), paper, np.uint8)
    cv2.circle(pixels, (30, 30), 12, ink, -1, cv2.LINE_AA)
    cv2.rectangle(pixels, (25, 23), (33, 31), middle, -1)
    return pixels


@pytest.mark.parametrize(
    "light, dark",
    [
        (((200, 90, 30), (255, 255, 255)), ((200, 90, 30), (255, 255, 255))),
        (((30, 30, 30), (240, 240, 240)), ((235, 235, 235), (45, 45, 45))),
    ],
    ids=["coloured", "one ink"],
)
async def test_an_icon_is_found_again_in_a_dark_theme(light, dark):
    template, frame = Template(without_background(icon(240, *light)[15:46, 15:46])), Frame.of(icon(45, *dark))
    (match,) = await ImageFinder().find(frame, template, frame.box, any_theme=True)
    assert match.confidence >= 0.95
