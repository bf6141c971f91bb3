"""Truehand's three main uses, on a private desktop with a private broker and the real daemon."""

from truehand.app.demo.scenes import SCENES, Demonstration, Finding
from truehand.app.demo.stage import Message, Stage, evidence_folder, open_stage

__all__ = ["SCENES", "Demonstration", "Finding", "Message", "Stage", "evidence_folder", "open_stage"]
