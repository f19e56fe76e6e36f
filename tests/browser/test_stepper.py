"""The stepper under real key presses: on a plain page, in JupyterLab and on a slide."""

import shutil
from pathlib import Path

import deck
import lab
import nbformat
import pytest
import traced
import traced_pipelines
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

pytestmark = pytest.mark.slow

EXAMPLES = ("tree", "warp_sum", "matmul")
LIGHT, DARK = "rgb(255, 255, 255)", "rgb(23, 27, 34)"


class Stepper:
    """What a reader sees of the one with this number on the page."""

    def __init__(self, page, number=0):
        self.page, self.root = page, page.locator(".wb-live").nth(number)
        self.root.wait_for()

    def click(self, text):
        self.root.get_by_role("button", name=text).click()

    def keys(self, *pressed):
        for key in pressed:
            self.page.keyboard.press(key)

    def texts(self, selector):
        return self.root.locator(selector).all_text_contents()

    @property
    def step(self):
        return int(self.root.locator("input").input_value())

    @property
    def line(self):
        return int(*self.texts(".wb-line.wb-now > :first-child"))

    @property
    def story(self):
        return " ".join(self.texts(".wb-story > *"))

    @property
    def paper(self):
        return self.root.evaluate("node => getComputedStyle(node).backgroundColor")


@pytest.fixture
def show(browser, nvrtc):
    """Puts traces on a page of their own, which may raise no error and ask for nothing."""
    troubles, pages = [], []

    def show(*traces, **options):
        pages.append(page := browser.new_page(**options))
        page.on("pageerror", lambda error: troubles.append(str(error)))
        page.on("request", lambda each: each.url[:5] != "data:" and troubles.append(each.url))
        page.set_content("<!doctype html>" + "".join(trace.html() for trace in traces))
        return page

    yield show
    for page in pages:
        page.close()
    assert troubles == []


def test_it_steps_forward_and_back_by_line(show):
    stepper = Stepper(show(traced.add()))
    assert stepper.texts(".wb-cell")[6:] == ["11", "12", "13", "14", "15", "16"]
    stepper.click("Step")
    assert (stepper.line, stepper.texts(".wb-cell")[6:]) == (1, ["0"] * 6)
    stepper.keys("ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight")
    assert (stepper.line, stepper.texts(".wb-thread.wb-idle")) == (4, ["6", "7"])
    assert "6 of the 8 threads run line 4" in stepper.story
    assert stepper.root.locator("path").count() == 12
    stepper.keys("ArrowLeft")
    assert (stepper.line, stepper.texts(".wb-cell")[6:]) == (3, ["0"] * 6)
    assert stepper.texts(".wb-values > *") == ["n = 6", "i = 0, 1, 2, 3, 4, 5, 6, 7"]
    stepper.keys("Home")
    assert "The whole launch" in stepper.story


def test_it_jumps_between_barriers(show):
    stepper = Stepper(show(traced.tree()))
    stepper.click("Barrier")
    assert (stepper.line, stepper.texts(".wb-shared")) == (5, list("12345678"))
    stepper.keys("Shift+ArrowRight", "Shift+ArrowRight")
    assert (stepper.line, stepper.texts(".wb-shared")[:2]) == (8, ["16", "20"])
    stepper.keys("Shift+ArrowLeft")
    assert stepper.texts(".wb-shared")[:4] == ["6", "8", "10", "12"]


def test_it_follows_a_thread_picked_by_key_or_click(show):
    stepper = Stepper(show(traced.add().at(line=4)))
    stepper.root.locator(".wb-thread").nth(5).click()
    assert "Thread 1 of block 1 reads x[5] = 6, and writes y[5] = 16" in stepper.story
    assert stepper.texts(".wb-values > *") == ["n = 6", "i = 5"]
    assert stepper.root.locator("path").count() == 2
    stepper.keys("ArrowDown")
    assert "Thread 2 of block 1 has finished" in stepper.story
    stepper.keys("Escape")
    assert stepper.root.locator("path").count() == 12


def test_a_picked_cell_lists_who_touches_it_and_leads_to_their_steps(show):
    stepper = Stepper(show(traced.tree()))
    stepper.root.locator(".wb-shared").nth(3).click()
    stepper.keys("Shift+ArrowUp")
    assert "s[2] is in the shared memory of block 0" in stepper.story
    said = [text.partition(": ")[2] for text in stepper.texts(".wb-story .wb-link")]
    assert said == [
        "thread 2 writes 3.",
        "thread 2 reads 3.",
        "thread 2 writes 10.",
        "thread 0 reads 10.",
    ]
    stepper.root.locator(".wb-story .wb-link").first.click()
    assert stepper.line == 4


def test_it_opens_at_a_fault_with_its_threads_and_cells_marked(show):
    page = show(traced.tree(safe=False), traced.add(n=7))
    race, overrun = Stepper(page, 0), Stepper(page, 1)
    assert (race.line, race.texts(".wb-thread.wb-bad")) == (7, ["0", "2"])
    assert race.root.locator(".wb-cell.wb-bad").get_attribute("title") == "s[2] = 10"
    race.click("Back")
    assert not race.texts(".wb-fault")
    race.keys("f")
    assert "race: thread 2 of block 0 writes s[2]" in race.story
    assert (overrun.line, overrun.texts(".wb-thread.wb-bad")) == (4, ["6"])
    assert overrun.root.locator(".wb-outside.wb-bad").get_attribute("title") == "x[6]"


def test_two_alike_on_a_page_move_apart_and_their_source_stays_text(show):
    page = show(traced.add(), traced.add())
    first, second = Stepper(page, 0), Stepper(page, 1)
    second.click("Step")
    second.keys("ArrowRight")
    assert (first.step, second.step, page.locator(".wb-live").count()) == (0, 2, 2)
    assert first.texts(".wb-line > :last-child") == traced.ADD.split("\n")
    assert page.evaluate("window.hurt") is None


def test_it_follows_the_systems_theme_unless_the_page_has_one(show):
    page = show(traced.add(), color_scheme="dark")
    assert Stepper(page).paper == DARK
    page.evaluate("document.documentElement.dataset.theme = 'light'")
    assert Stepper(page).paper == LIGHT


def test_the_still_picture_shows_in_print_and_without_scripts(show):
    page = show(traced.add())
    stepper = Stepper(page)
    assert not page.locator("img").is_visible()
    page.emulate_media(media="print")
    assert page.locator("img").is_visible() and not stepper.root.is_visible()
    assert show(traced.add(), java_script_enabled=False).locator("img").is_visible()


def test_a_phone_does_not_scroll_sideways(show):
    page = show(traced.matmul(), viewport={"width": 375, "height": 700})
    Stepper(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 375


@pytest.fixture(scope="module")
def visitor(browser, tmp_path_factory):
    folder, cells = tmp_path_factory.mktemp("lab"), []
    for name in EXAMPLES:
        code = new_code_cell(f"import traced\ntraced.{name}()")
        code.metadata.update(slideshow={"slide_type": ""}, tags=["slide-folds"])
        cells += [
            new_markdown_cell(f"## {name}", metadata={"slideshow": {"slide_type": "slide"}}),
            code,
        ]
    talk = new_notebook(cells=cells)
    talk.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    output = new_output("display_data", {"text/html": traced.add().html()})
    stored = new_notebook(cells=[new_code_cell("", outputs=[output])])
    with lab.served(folder) as server, lab.visited(browser, server) as page:
        shutil.copy(Path(traced.__file__), folder / "course")
        nbformat.write(talk, folder / "course" / "talk.ipynb")
        nbformat.write(stored, folder / "course" / "stored.ipynb")
        yield page
        assert server.outside_requests() == []


@pytest.fixture
def talk(visitor):
    with lab.opened(visitor, lab.ROOT / "talk.ipynb", kernel=True):
        assert lab.run_all(visitor) == []
        yield visitor


def test_in_jupyterlab_it_takes_its_own_keys_and_leaves_the_rest(talk):
    stepper = Stepper(talk)
    stepper.click("Step")
    stepper.keys("ArrowRight", "ArrowDown", "Shift+ArrowRight")
    assert (stepper.line, stepper.texts(".wb-values > *")) == (5, ["t = 0"])
    assert talk.evaluate("panel.content.activeCellIndex") == 1
    for theme, paper in (("Dark", DARK), ("Light", LIGHT)):
        talk.evaluate(
            f"jupyterapp.commands.execute('apputils:change-theme', {{theme: 'JupyterLab {theme}'}})"
        )
        talk.wait_for_function(f"document.body.dataset.jpThemeName === 'JupyterLab {theme}'")
        talk.locator("#jupyterlab-splash").wait_for(state="detached")
        assert stepper.paper == paper
    stepper.click("Step")
    deck.press(talk, "Shift+Enter", arriving_at=2)


def test_on_a_slide_it_fits_and_has_the_arrows_while_the_page_keys_move_the_deck(talk):
    deck.start(talk)
    for number in range(len(EXAMPLES)):
        heading, stepper = 2 * number, Stepper(talk, number)
        assert deck.measure(talk).faults() == []
        stepper.click("Step")
        stepper.keys(*["ArrowRight"] * 9, "ArrowLeft", "ArrowDown")
        assert stepper.step == 9 and stepper.texts(".wb-thread.wb-picked")
        assert deck.measure(talk).faults() == []
        deck.press(talk, "PageUp", arriving_at=heading)
        deck.press(talk, "PageDown", arriving_at=heading + 1)
        stepper.keys("Shift+Tab", "Shift+Tab", "ArrowRight")  # past the menu, to the slider
        assert stepper.step == 10
        if number + 1 < len(EXAMPLES):
            deck.press(talk, "PageDown", arriving_at=heading + 2)
    stepper.keys("Escape")
    deck.press(talk, "ArrowLeft", arriving_at=heading)
    assert stepper.step == 10
    deck.stop(talk)


def test_an_untrusted_notebook_shows_the_still_picture(visitor):
    options = "{path: 'stored.ipynb', kernelPreference: {shouldStart: false, canStart: false}}"
    lab.finish(visitor, f"jupyterapp.commands.execute('docmanager:open', {options})")
    image = visitor.locator(".jp-OutputArea img:visible")
    image.evaluate("image => image.decode()")
    assert "each thread of add" in image.get_attribute("alt")
    assert "DecompressionStream" not in visitor.locator(".jp-OutputArea:visible").inner_text()
    assert visitor.locator(".wb-live:visible").count() == 0


def test_a_ring_shows_its_barriers_and_its_copies_in_flight(show):
    page = show(traced_pipelines.relay(), traced_pipelines.deadlock())
    ring, stuck = Stepper(page), Stepper(page, 1)
    ring.click("Step")
    ring.keys(*["Shift+ArrowRight"] * 9)
    assert ring.line == 11 and "empty[0]: thread 4 waits for parity 0" in ring.story
    assert ring.texts(".wb-gauge.wb-used > *") == ["0", "0", "4", "0", "thread 4: parity 0"]
    assert ring.texts(".wb-cell.wb-flying") == [""] * 8 and len(ring.texts(".wb-waits")) == 1
    ring.keys("Shift+ArrowRight")
    assert "full[0]: phase 0 ends, so waits for parity 0 pass" in ring.story
    assert len(ring.texts(".wb-cell.wb-flying")) == 4 and "stage = 0" in ring.texts(
        ".wb-values > *"
    )
    ring.root.locator(".wb-cell[title='stages[0][3] = 3']").click()
    assert ring.texts(".wb-story > .wb-link")[:2] == [
        "Step 11, line 13: thread 4 starts a copy to it.",
        f"Step {ring.step}, line 18: 3 lands in it.",
    ]
    assert "hang: no thread can go on" in stuck.story
    assert (len(stuck.texts(".wb-thread.wb-bad")), len(stuck.texts(".wb-gauge.wb-bad"))) == (5, 2)
