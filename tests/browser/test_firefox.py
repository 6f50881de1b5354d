import pytest

from permlearn_core import permutations


@pytest.mark.deployment
def test_the_dashboards_player_steps_plays_and_shows_its_arithmetic(firefox_tab, server):
    tab = firefox_tab
    losses = permutations.SOURCES["noisy"].make(5, 30)
    run = permutations.play(permutations.LEARNERS["permelearn"].make(losses), losses)
    tab.open(f"{server.url}/trials?data=noisy&learner=permelearn&n=5&trials=30&trial=3")
    tab.settle()
    tab.click('[aria-label="Step forward"]')
    tab.press("ArrowRight")
    tab.wait_for('.pl-player[data-frame="5"]')
    assert f"{run.expected_loss[4]:.3f}" in tab.text(".pl-readouts")
    tab.hover('[data-panel="after"] .nsewdrag')
    assert f"new weight {run.trial(4).after[2, 2]:.4g}" in tab.text(".hovertext")
    tab.click('[aria-label="Play"]')
    tab.wait_for('.pl-player[data-frame="30"]')
    assert all(url.startswith((server.url, "data:", "blob:")) for url in tab.browser.requests)
