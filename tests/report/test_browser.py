"""The report as Chromium shows it."""

import json

import pytest

import conceptlearn as cl
from tests.report.lessons import HOSTILE, bundled, hostile, noisy_table

Keys = pytest.importorskip("selenium.webdriver").Keys


@pytest.fixture(scope="module")
def arch():
    return cl.report_of(bundled("arch"))


@pytest.fixture(scope="module")
def sweets():
    """Only the first and the fourth example change the model."""
    colours = ["red", "red", "red", "green", "green"]
    lines = (
        f"{'positive' if it == 'red' else 'negative'} sweet s{at} [colour = {it}]" for at, it in enumerate(colours)
    )
    return cl.report_of(cl.parse("\n".join(lines)))


def find(page, selector):
    return page.find_element("css selector", selector)


def showing(page):
    script = "return [...document.querySelectorAll('.turn')].flatMap((it, at) => it.checkVisibility() ? [at + 1] : [])"
    return page.execute_script(script)


def test_the_keyboard_steps_through_examples_and_changes(opened, sweets):
    page = opened(sweets)
    left, right, shift = Keys.LEFT, Keys.RIGHT, Keys.SHIFT
    for keys, number in [(left, 1), (right, 2), (shift + right, 4), (right, 5), (right, 5), (shift + left, 4)]:
        find(page, "body").send_keys(keys)
        assert showing(page) == [number]
    assert "require-link" in find(page, "[role=status]").get_attribute("textContent")


def test_buttons_the_slider_and_the_list_of_changes_move_too(opened, sweets):
    page = opened(sweets)
    find(page, "[data-move=next]").send_keys(Keys.ENTER)
    assert showing(page) == [2]
    find(page, ".contents li:last-child a").click()
    assert showing(page) == [4]
    assert find(page, "[data-move=next-change]").get_attribute("aria-disabled") == "true"
    find(page, "input").send_keys(Keys.END)
    assert showing(page) == [5]
    assert "must [colour = red]" in find(page, "#c1-5").text
    assert not page.find_elements("css selector", "#c1-5 ins")


def test_without_scripts_every_example_is_there_and_no_control(opened, sweets):
    page = opened(sweets, scripts=False)
    assert showing(page) == [1, 2, 3, 4, 5]
    assert not find(page, ".controls").is_displayed()
    assert find(page, "#c1-5 a").text == "As after example 4."


def test_it_loads_nothing_and_breaks_no_policy(chromium, opened, arch):
    chromium.get("about:blank")
    chromium.get_log("performance"), chromium.get_log("browser")
    page = opened(arch)
    events = [json.loads(entry["message"])["message"] for entry in page.get_log("performance")]
    urls = {it["params"]["request"]["url"] for it in events if it["method"] == "Network.requestWillBeSent"}
    assert {url for url in urls if not url.startswith("data:")} == {page.current_url}
    assert page.get_log("browser") == []
    assert page.execute_script("return [...document.images].every((it) => it.naturalWidth > 0 && it.alt)")


def test_nothing_overflows_a_phone(opened, arch, tmp_path):
    long = cl.parse(f"positive {'c' * 200} {'n' * 200} [{'a' * 200} = {'v' * 200}]")
    for html in [arch, cl.report_of(long), cl.report_of(noisy_table(tmp_path), method="tree")]:
        overflow = """
            for (const it of document.querySelectorAll('.turn, details')) { it.hidden = false; it.open = true; }
            return document.documentElement.scrollWidth - document.documentElement.clientWidth"""
        assert opened(html, width=375).execute_script(overflow) == 0


def test_it_follows_light_and_dark(opened, sweets):
    def brightness(scheme, part):
        colour = find(opened(sweets, scheme=scheme), "body").value_of_css_property(part)
        return int(colour.partition("(")[2].partition(",")[0])

    assert brightness("light", "color") < 64 < 192 < brightness("light", "background-color")
    assert brightness("dark", "background-color") < 64 < 192 < brightness("dark", "color")


def test_names_stay_text(opened):
    page = opened(cl.report_of(hostile()))
    titles = page.execute_script("return [...document.querySelectorAll('.turn h3')].map((it) => it.textContent)")
    assert all(name in title for name, title in zip(HOSTILE, titles, strict=True))
    assert page.title.startswith(HOSTILE[1])
    assert page.execute_script("return [document.scripts.length, document.querySelectorAll('b').length]") == [1, 0]
    find(page, "body").send_keys(Keys.RIGHT)
    assert showing(page) == [2]
