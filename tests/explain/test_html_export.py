"""The page, as headless Chromium shows it."""

import html
import json
import re
import shutil
import subprocess

import pytest
from sample_proofs import answers, birds, chain, doubling, mentioning

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
HARNESS = """<script>
const all = selector => [...document.querySelectorAll(selector)];
const shown = selector => all(selector).filter(element => element.checkVisibility());
const texts = selector => shown(selector).map(element => element.textContent);
const click = selector => document.querySelector(selector).click();
const draw = () => { click("[value=graph]"); drawGraph(all(".graph")[0], all(".tree")[0]); };
const seen = {};
try { STEPS } catch (error) { seen.error = String(error); }
document.documentElement.textContent = JSON.stringify(seen);
</script>"""


@pytest.fixture
def browse(tmp_path):
    """Run a script in the page, and return what it put in `seen`."""
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")

    def run(exported, steps):
        page = tmp_path / "page.html"
        page.write_text(exported.export("html") + HARNESS.replace("STEPS", steps), "utf-8")
        options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
        command = [CHROMIUM, *options, f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
        dumped = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
        return json.loads(html.unescape(dumped[dumped.index("{") : dumped.rindex("}") + 1]))

    return run


def test_folding_wording_and_filtering(browse):
    steps = """
        seen.first = texts(".answer:first-of-type .fact .logic");
        click("#shared1 summary");
        seen.folded = texts(".answer:first-of-type .fact .logic");
        click("a.label");
        seen.followed = texts(".answer:first-of-type .fact .logic");
        click("#unfold");
        seen.unfolded = texts(".answer:first-of-type .fact .logic");
        click("[value=english]");
        seen.english = texts(".heading .logic, .heading .english");
        const filter = all("[type=search]")[0];
        filter.value = "BAT";
        filter.dispatchEvent(new Event("input"));
        seen.filtered = texts(".heading .english");
    """
    best = ["is_a(robin, songbird)", "is_a(songbird, bird)"]
    assert browse(birds(), steps) == {
        "first": best,
        "folded": [],
        "followed": best,
        "unfolded": [*best, "is_a(robin, bird)"],
        "english": ["robin flies", "robins flies", "bat flies"],
        "filtered": ["bat flies"],
    }


def test_the_graph_has_each_step_once_and_no_overlap(browse):
    steps = """
        draw();
        const boxes = all(".node").map(node => node.getBoundingClientRect());
        const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
        seen.overlaps = boxes.some(a => boxes.some(b => meet(a, b)));
        seen.counts = [boxes.length, all("path.head").length, shown(".tree").length];
    """
    assert browse(birds()[1], steps) == {"overlaps": False, "counts": [8, 7, 0]}
    assert browse(doubling(40), steps) == {"overlaps": False, "counts": [41, 40, 0]}


def test_a_deep_proof_is_drawn(browse):
    assert browse(chain(1_000), "draw(); seen.nodes = all('.node').length;") == {"nodes": 2_001}


def test_markup_in_a_node_is_drawn_as_text(browse):
    steps = "draw(); seen.goals = texts('.node .logic'); seen.images = document.images.length;"
    assert browse(mentioning("</script><img src=x>"), steps) == {
        "goals": ["p('</script><img src=x>')", "is_a('</script><img src=x>', thing)"],
        "images": 0,
    }


def test_the_page_names_no_other_file():
    assert not re.search(r"src=|href=\"[^#]|url\(|@import|://", birds().export("html"))


def test_notebook_cells_are_short_and_need_no_script():
    many = answers(*[birds()[2]] * 25)._repr_html_()
    assert many.count("class=answer") == 10
    assert "15 more" in many
    for cell in [many, birds()[0]._repr_html_(), birds()[0].proofs[0]._repr_html_()]:
        assert "flies(" in cell
        assert "<script" not in cell
