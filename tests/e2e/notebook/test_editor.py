"""The editor, its starter program, and errors in a program."""

import re

from playwright.sync_api import expect


def test_the_editor_loads_when_opened_and_the_classic_program_reaches_the_canvas(lab, site):
    expect(lab["diagram"]).to_contain_text("480 units")
    assert not any(map(site.was_requested, ["editor", "temml", "numpy-complete", "course"]))
    lab.open_view("code")
    expect(lab["editor"]).to_contain_text("nn.train(training_data, 30, 100, 3.0)")
    assert site.was_requested("editor")
    lab.run_code()
    expect(lab["code-output"]).to_have_text(re.compile(r"9[567]\d\d / 10000"), timeout=120_000)
    lab["send-network"].dblclick()
    lab["send-network"].click()
    lab.draw_text("3")
    expect(lab.page.locator(".prediction")).to_contain_text("Score for 3")
    lab.open_view("train")
    expect(lab["diagram"]).to_contain_text("100 units")
    expect(lab["network"].locator("option")).to_have_count(2)


def test_errors_endless_loops_and_imports(lab):
    lab.open_view("code")
    lab.run_code("def f():\n    return 1 / 0\nprint('<b>hi</b>')\nf()")
    expect(lab["code-output"]).to_have_text("<b>hi</b>")
    expect(lab["traceback"]).to_have_text(
        re.compile(r'last\):\s+File "program.py", line 4.*return 1 / 0.*ZeroDiv', re.S)
    )
    lab.assert_accessible()

    lab.run_code("while True: print('again')")
    expect(lab["code-output"]).to_contain_text("again")
    lab["code-stop"].click()
    lab.wait_for_state("code", "idle")
    lab.run_code(
        "import statistics, fractions, sqlite3, decimal, unittest, numpy as np, numpy.testing\n"
        "print(np.fft.fft([1, 1]).real, np.polynomial.Polynomial([1, 2])(3), np.ma.sum([4]))"
    )
    expect(lab["code-output"]).to_have_text("[2. 0.] 7.0 4")
