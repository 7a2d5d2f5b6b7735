"""Two tabs take every action once, in random order. No action loses work or mislabels it.

tests/web/training/random_walk.test.ts walks the state layer with many more seeds.
"""

import json
import random
import re
from urllib.parse import parse_qs

from playwright.sync_api import expect

from data_files import encode_csv
from digitlab import NN

SEED = 1
RUN_NAMES_SCRIPT = """[...document.querySelectorAll('[data-testid=saved-run] input[maxlength]')]
    .map((input) => input.value)"""
# IndexedDB starts a transaction only after earlier writes to its stores have finished.
FLUSH_STORAGE_SCRIPT = """async () => {
    for (const { name } of await indexedDB.databases()) {
        const request = indexedDB.open(name);
        await new Promise((resolve) => { request.onsuccess = resolve; });
        const database = request.result;
        const transaction = database.transaction([...database.objectStoreNames]);
        await new Promise((resolve) => { transaction.oncomplete = resolve; });
        database.close();
    }
}"""
NEXT_FRAME_SCRIPT = "new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))"


class TabWalker:
    """One tab, with the state that it is expected to retain. Tabs share `seeds_by_run_name`."""

    def __init__(self, lab, rng, seeds_by_run_name):
        self.lab = lab
        self.rng = rng
        self.seeds_by_run_name = seeds_by_run_name
        self.expected_seed = None
        self.expected_code = None
        self.expected_canvas = None

    def wait_until_idle(self):
        expect(self.lab["run"]).not_to_have_attribute("data-state", re.compile("loading|running"))

    def edit_settings(self):
        self.expected_seed = self.rng.randrange(10**6)
        unit_count = self.rng.randrange(3, 20)
        self.lab.enter_settings(seed=self.expected_seed, hidden=unit_count, examples=30, epochs=2)
        expect(self.lab["settings"]).to_contain_text(
            re.compile(f"–{unit_count}–.*seed {self.expected_seed},.* 2 × 30 ")
        )

    def start_run(self, button="start"):
        self.edit_settings()
        self.lab[button].click()
        expect(self.lab["run-settings"]).to_contain_text(f"seed {self.expected_seed},")
        self.wait_until_idle()
        self.seeds_by_run_name[self.lab["run-name"].inner_text()] = self.expected_seed

    def step_new_run(self):
        self.reset_run()
        self.start_run("step")

    def reset_run(self):
        self.lab.open_view("train")
        if self.lab["reset"].is_enabled():
            self.lab["reset"].click()
            self.lab.wait_for_state("run", "idle")

    def choose_saved_run(self):
        self.lab.open_view("train", "runs")
        name = self.rng.choice(sorted(self.seeds_by_run_name))
        index = self.lab.page.evaluate(RUN_NAMES_SCRIPT).index(name)
        return name, self.lab["saved-run"].nth(index)

    def open_run(self, button="open"):
        name, entry = self.choose_saved_run()
        entry.get_by_test_id(button).click()
        self.expected_seed = self.seeds_by_run_name[name]
        expect(self.lab["setting-seed"]).to_have_value(str(self.expected_seed))
        expect(self.lab["network"]).to_have_value("mine")

    def continue_run(self):
        self.open_run("continue")

    def rename_run(self):
        name, entry = self.choose_saved_run()
        new_name = f"Thử {self.rng.randrange(10**6)}"
        self.seeds_by_run_name[new_name] = self.seeds_by_run_name.pop(name)
        entry.get_by_role("textbox").fill(new_name)
        entry.get_by_role("textbox").press("Enter")

    def delete_run(self):
        if len(self.seeds_by_run_name) == 1:
            self.start_run()
            self.assert_state_retained()
        name, entry = self.choose_saved_run()
        entry.get_by_test_id("delete").click()
        del self.seeds_by_run_name[name]
        expect(self.lab["saved-run"]).to_have_count(len(self.seeds_by_run_name))

    def import_dataset(self):
        self.lab.upload_file("data-input", "own.csv", encode_csv())
        self.lab["data-accept"].click()
        expect(self.lab["next-run"]).to_be_visible()
        expect(self.lab["next-run"]).to_contain_text("own.csv")

    def open_model(self):
        self.lab.open_view("train")
        option_count = self.lab["network"].locator("option").count()
        content = self.lab.download_file("model-download").read_bytes()
        self.lab.upload_file("model-input", "a.npz", content)
        expect(self.lab["network"].locator("option")).to_have_count(option_count + 1)

    def type_code(self):
        self.expected_code = f"# {self.rng.random()}"
        self.lab.open_view("code")
        self.lab.type_code(self.expected_code)

    def draw_digit(self):
        self.lab.open_view("train")
        self.lab["clear"].click()
        self.lab.draw_text(self.rng.choice("1479"))
        self.expected_canvas = self.capture_canvas()

    def capture_canvas(self):
        for _ in range(2):  # one frame measures the canvas, and the next paints it
            self.lab.page.evaluate(NEXT_FRAME_SCRIPT)
        return self.lab["canvas"].evaluate("canvas => canvas.toDataURL()")

    def reload_page(self):
        self.lab.page.evaluate(FLUSH_STORAGE_SCRIPT)
        self.lab.reload()

    def assert_state_retained(self):
        lab = self.lab
        self.wait_until_idle()
        lab.open_view("train", "runs")
        lab.page.wait_for_function(
            f"names => names.every((name) => {RUN_NAMES_SCRIPT}.includes(name))",
            arg=list(self.seeds_by_run_name),
        )
        assert not re.search("undefined|NaN", lab["app"].text_content())
        if self.expected_code:
            lab.open_view("code")
            expect(lab["editor"]).to_contain_text(self.expected_code)
        lab.open_view("train")
        if self.expected_canvas:
            assert self.capture_canvas() == self.expected_canvas
        if self.expected_seed is not None:
            expect(lab["setting-seed"]).to_have_value(str(self.expected_seed))
        for name in lab["run-name"].all_text_contents():
            if name in self.seeds_by_run_name:
                self.assert_exports_match_run(name)

    def assert_exports_match_run(self, name):
        lab, seed = self.lab, self.seeds_by_run_name[name]
        summary = lab["run-settings"].text_content()
        assert f"seed {seed}," in summary
        if lab["network"].input_value() == "mine":
            model = NN.load(lab.download_file("model-download"))
            assert model.seed == seed
            assert summary.startswith("–".join(map(str, model.layers)))
        cells = json.loads(lab.download_file("notebook-download").read_bytes())["cells"]
        assert repr(name) in cells[1]["source"] and f"seed={seed})" in cells[3]["source"]
        link = parse_qs(lab.create_settings_link())
        assert link["seed"] == [str(seed)] and f" {link['epochs'][0]} × " in summary
        lab.page.keyboard.press("Escape")


ACTIONS = [
    TabWalker.edit_settings,
    TabWalker.start_run,
    TabWalker.step_new_run,
    TabWalker.reset_run,
    TabWalker.open_run,
    TabWalker.continue_run,
    TabWalker.rename_run,
    TabWalker.delete_run,
    TabWalker.import_dataset,
    TabWalker.open_model,
    TabWalker.type_code,
    TabWalker.draw_digit,
    TabWalker.reload_page,
]


def test_two_tabs_retain_their_work_through_every_action(visitor):
    rng, seeds_by_run_name = random.Random(SEED), {}
    first = TabWalker(visitor.open(), rng, seeds_by_run_name)
    first.start_run()
    first.assert_state_retained()
    walkers = first, TabWalker(visitor.open(first.lab.page.context), rng, seeds_by_run_name)
    steps = [(rng.choice(walkers), action) for action in rng.sample(ACTIONS, len(ACTIONS))]
    for walker, action in [*steps, *((walker, TabWalker.reload_page) for walker in walkers)]:
        print(f"tab {walkers.index(walker)}: {action.__name__}")
        walker.lab.page.bring_to_front()
        walker.wait_until_idle()
        action(walker)
        walker.assert_state_retained()
