"""The course, from its first page to the learner's own network."""

from playwright.sync_api import expect

from digitlab.course.catalog import load_chapters

PHONE = {"viewport": {"width": 390, "height": 844}, "locale": "vi", "color_scheme": "dark"}


def solve_exercise(lab, exercise):
    if exercise.parts:
        lab["join"].click()
        expect(lab["editor"]).to_contain_text("# của tôi")
        lab.run_code()
    else:
        lab.run_code(exercise.solution.replace("):\n", "):  # của tôi\n"))
    expect(lab["verdict"]).to_have_attribute("data-code", "passed", timeout=90_000)
    expect(lab["verdict"]).to_be_in_viewport()
    if exercise.parts:
        expect(lab["live-chart"].locator("canvas")).to_be_visible()
        lab["send-network"].click()
        expect(lab["code-score"]).to_contain_text("/10000")
        lab.draw_text("5")
        expect(lab["prediction"]).to_have_text("5")
        expect(lab["network"].locator("option:checked")).to_contain_text(exercise.name)


def test_the_whole_course_can_be_completed_in_vietnamese_on_a_phone(visitor):
    lab = visitor.open(**PHONE)
    lab.open_view("learn")
    for name, chapter in load_chapters().items():
        expect(lab["live-figure"].filter(has=lab.page.locator("[class*=block-]"))).to_have_count(
            len(chapter.figures)
        )
        expect(lab["experiment"]).to_have_count(len(chapter.experiments))
        for experiment in lab["experiment"].all():
            experiment.get_by_role("radio").first.check()
            experiment.get_by_test_id("lesson-run").click()
            result = experiment.get_by_test_id("lesson-result")
            expect(result).to_have_attribute("data-holds", "true", timeout=60_000)
            expect(result).to_be_in_viewport()
            expect(result).to_contain_text("oán")
            expect(experiment).not_to_contain_text("undefined")
        for exercise in chapter.exercises.values():
            solve_exercise(lab, exercise)
        lab.assert_rendered_cleanly()
        lab["next-chapter"].click()
        expect(lab.page.locator(f"[aria-current][href$='={name}']")).to_have_count(0)

    lab.open_view("train", "runs")
    backup = lab.download_file("backup-download").read_bytes()
    other_device = visitor.open()
    other_device.open_view("train", "runs")
    other_device.upload_file("backup-input", "work.digitlab", backup)
    expect(other_device.page.get_by_text("Restored")).to_be_visible()
    other_device.open_view("learn")
    expect(other_device.page.locator("[data-done=true]")).to_have_count(len(load_chapters()))


def test_figures_terms_hints_and_experiment_settings_respond_to_input(lab, site):
    lab["step"].click()
    lab.wait_for_examples(0)
    lab.page.goto(site.url + "#view=learn&chapter=hidden_layer")
    lab["figure-shape"].select_option("custom")
    plane = lab["live-figure"].get_by_test_id("plane")
    plane.click(position={"x": 30, "y": 30})
    lab["figure-pen"].select_option("orange")
    plane.press("ArrowDown")
    plane.press("Enter")
    lab["figure-play"].click()
    lab["figure-add_unit"].click()
    expect(lab["unit-heatmap"]).to_have_count(2 + 5 + 1)
    expect(lab["figure-says"]).to_contain_text("2 of 2")
    lab["term"].filter(has_text="weights").first.click()
    expect(lab["definition"]).to_contain_text("how much one input counts")
    lab.page.keyboard.press("Escape")

    lab.run_code()
    expect(lab["verdict"]).to_have_attribute("data-code", "count")
    for hint_count in 1, 2:
        lab["hint"].click()
        expect(lab["revealed-hint"]).to_have_count(hint_count)
    expect(lab["solution"]).to_have_count(0)
    lab["hint"].click()
    expect(lab["solution"]).to_contain_text("a.append")

    experiment = lab["experiment"].first
    experiment.get_by_test_id("lesson-run").click()
    expect(lab["lesson-result"]).not_to_contain_text("guess")
    experiment.get_by_text("Change the experiment").click()
    lab["lesson-units"].fill("1")
    expect(lab["lesson-result"]).to_have_count(0)
    experiment.get_by_test_id("lesson-run").click()
    expect(lab["lesson-result"]).to_have_attribute("data-holds", "false")
    expect(lab["lesson-result"]).to_contain_text("1 hidden unit, then one neuron:")

    # Stop is pressed in the frame that first shows it, so the rerun cannot finish first.
    verdict_text = lab["lesson-result"].inner_text()
    experiment.evaluate("""(element) => new Promise((resolve) => {
        new MutationObserver((_, observer) => {
            const stop = element.querySelector("[data-testid=lesson-stop]");
            if (!stop) return;
            observer.disconnect();
            resolve(stop.click());
        }).observe(element, { childList: true, subtree: true });
        element.querySelector("[data-testid=lesson-run]").click();
    })""")
    expect(lab["lesson-previous"]).to_be_visible()
    expect(lab["lesson-result"]).to_have_text(verdict_text, use_inner_text=True)
    expect(experiment.get_by_test_id("plane")).to_have_count(2)
    expect(lab.reload()["lesson-result"]).to_have_attribute("data-holds", "false")
    expect(lab["run"]).to_have_attribute("data-examples", "32")
