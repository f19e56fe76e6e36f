"""JupyterLab, as `lab` serves it to a student and to a room: with no GPU and no network."""

import deck
import lab
import pytest

pytestmark = pytest.mark.usefixtures("nvrtc")

F1 = lab.ROOT / "lectures" / "f1_bottleneck.ipynb"
LAUNCH, WIDGET = (
    'xp.arange(11, dtype="float16")',
    "widgets.roofline(",
)  # each is in one of its cells


@pytest.fixture
def server(browser, tmp_path):
    """One for each test, since JupyterLab remembers what was open, and that it was presenting."""
    with lab.served(tmp_path) as running:
        yield running


def active_cell(page):
    return page.locator(".jp-NotebookPanel:visible .jp-Cell.jp-mod-active")


def scroll_to(page, text):
    index = lab.index_of(page, text)
    lab.finish(page, f"panel.content.scrollToItem(panel.content.activeCellIndex = {index})")


def triple_x(page):
    """Edits the small launch, runs it, and returns the numbers that it then prints."""
    cell = active_cell(page)
    cell.locator(".cm-line", has_text=LAUNCH).click()
    page.keyboard.press("End")
    page.keyboard.insert_text(" * 3 - 1")
    page.keyboard.press("Control+Enter")
    printed = cell.locator(".jp-OutputArea-output", has_text="30.").inner_text()
    return [float(number) for number in printed.strip("[]\n").split()]


def drag_slider(page):
    """Drags the slider to its left end, and waits for a new picture. Returns both, as URLs."""
    cell = active_cell(page)
    picture = cell.locator(".jupyter-widgets img")
    before = picture.get_attribute("src")
    track = cell.locator(".noUi-base")
    cell.locator(".noUi-handle").drag_to(track, target_position={"x": 1, "y": 1})
    picture.and_(page.locator(f'img:not([src="{before}"])')).wait_for()
    return before, picture.get_attribute("src")


@pytest.mark.slow
def test_lab_opens_on_the_first_puzzle_which_is_solved_and_stepped_through(browser, server):
    with lab.visited(browser, server, "/") as page:
        page.wait_for_function("window.panel = jupyterapp.shell.currentWidget, panel?.model?.cells")
        assert page.evaluate("panel.context.path") == "workshops/puzzles_1_threads.ipynb"
        lab.await_kernel(page)
        how = page.locator("strong", has_text="press Shift+Enter")
        assert how.bounding_box()["y"] < lab.SCREEN["height"] / 2

        first = lab.index_of(page, "--check puzzle_")
        active_cell(page).click()
        for index in range(first):
            deck.press(page, "Shift+Enter", index + 1)
        page.locator(".wb-live").first.wait_for()
        above = f"panel.content.widgets.slice(0, {first}).map(cell => cell.node.offsetHeight)"
        assert sum(page.evaluate(above)) < 2 * page.evaluate("panel.content.node.clientHeight")

        cell = active_cell(page)
        cell.locator(".cm-line", has_text="Your code").click()
        page.keyboard.press("End")
        page.keyboard.insert_text("\narea[i] = width[i] * height[i];")
        page.keyboard.press("Control+Enter")
        cell.get_by_text("puzzle_areas: passed").wait_for()
        cell.get_by_role("button", name="Step").click()
        page.keyboard.press("End")
        assert "writes area[1]" in cell.locator(".wb-story").inner_text()
    assert server.outside_requests() == []


def test_a_cell_runs_and_a_widget_redraws_and_is_saved(browser, server):
    with lab.visited(browser, server) as page:
        with lab.opened(page, F1, kernel=True):
            assert lab.run_all(page) == []

            scroll_to(page, LAUNCH)
            assert triple_x(page) == [3 * x for x in range(11)]

            scroll_to(page, WIDGET)
            before, after = drag_slider(page)
            assert after.startswith("data:image/png") and after != before

            lab.finish(page, "panel.context.save()")
        with lab.opened(page, F1, kernel=True):
            scroll_to(page, WIDGET)
            active_cell(page).locator(".jp-RenderedImage img").wait_for()
    assert server.outside_requests() == []


@pytest.mark.slow
def test_a_deck_has_live_cells_and_widgets(browser, server):
    with lab.visited(browser, server) as page, lab.opened(page, F1, kernel=True):
        assert lab.run_all(page) == []
        launch, widget = lab.index_of(page, LAUNCH), lab.index_of(page, WIDGET)
        deck.start(page)

        deck.advance(page, launch)
        assert triple_x(page) == [3 * x for x in range(11)]
        assert deck.showing(page) == [launch - 5, launch - 3, launch - 1, launch]

        deck.advance(page, widget)
        before, after = drag_slider(page)
        assert after.startswith("data:image/png") and after != before

        deck.press(page, "Space", widget + 2)  # though the slider has the focus
        assert deck.showing(page) == [widget + 2]
    assert server.outside_requests() == []


@pytest.mark.slow
def test_a_decks_keys_reveal_a_cell_at_a_time_and_pass_over_the_note(browser, server):
    with lab.visited(browser, server) as page, lab.opened(page, F1, kernel=False):
        deck.start(page)
        assert deck.showing(page) == [0]
        for key, cells in [
            ("Space", [3]),  # 1 is the instructor note, and 2 the imports
            ("ArrowRight", [3, 5]),
            ("PageDown", [3, 5, 6]),
            ("Space", [8]),  # 4 and 7 are notes
            ("Shift+Space", [3, 5, 6]),
            ("ArrowLeft", [3, 5]),
            ("PageUp", [3]),
        ]:
            deck.press(page, key, cells[-1])
            assert deck.showing(page) == cells, key
        assert page.locator("#jp-MainMenu").is_hidden()
        page.keyboard.press("Shift+Escape")
        page.locator("#jp-MainMenu").wait_for()
