"""Every single scene of the model program, which the random sequences only sample."""

import pytest

from tests.proof import program


@pytest.mark.parametrize("after_recovery", [False, True])
def test_only_a_button_that_works_is_proven(after_recovery):
    program.finding.cache_clear()
    proven = [scene for scene in program.SCENES if program.finding(scene, after_recovery=after_recovery).held]
    assert [scene for scene in proven if not scene.works] == []


def test_every_provable_scene_is_proven():
    program.finding.cache_clear()
    assert [scene for scene in program.SCENES if scene.provable and not program.finding(scene).held] == []
