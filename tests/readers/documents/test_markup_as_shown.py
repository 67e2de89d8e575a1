import pytest

STYLE = (
    "<style>.old {text-decoration: red line-through} .up {vertical-align: super} .greek {font: 12px Symbol, serif}"
    ".load::after {content: ' kN'}</style>"
)


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ("<s>72</s>45 <del>lb</del><ins>Nm</ins>", "45 Nm"),
        ("<strike>72 Nm</strike> <span class=old><b>60</b> Nm</span> 45 Nm", "45 Nm"),
        ("<span class='text-decoration-line-through'>72</span> 45 Nm", "45 Nm"),
        ("12 <font face=Symbol>m</font>m, 5 k<span class=greek>W</span>", "12 µm, 5 kΩ"),
        ("<span style='font-family: \"Wingdings\"'>ü</span> oil", "✓ oil"),
        ("10<span class=up>7</span> l of CO<sub>2</sub> at 20<sup>o</sup>C", "10⁷ l of CO₂ at 20°C"),
        ("<span class=load>12</span>", "12 kN"),
        ("<math><mn>2</mn><mfrac><mn>5</mn><mn>16</mn></mfrac><annotation>x</annotation></math> in", "2 5/16 in"),
        ("<math><msup><mn>10</mn><mrow><mo>−</mo><mn>3</mn></mrow></msup></math>", "10⁻³"),
        ("<input type=radio>oil <label><input type=radio checked>air</label>", "☐ oil ☑ air"),
        (
            "<input value='9 bar'><input type=hidden value=a><input value=b hidden><input type=password value=c>",
            "9 bar",
        ),
        ("<select><option>oil<option selected>air</select>", "air"),
        ("2<img src=a.png> inch", "2\ufffd inch"),
    ],
)
def test_html_is_read_as_a_browser_sets_it(seen, markup, shown):
    assert seen(f"{STYLE}<p>It takes {markup} here.</p>", ".html")[0] == [f"It takes {shown} here."]


@pytest.mark.parametrize(
    ("mark", "note"),
    [
        ("<sup><a href=#n>1</a></sup>", "<footer><ol><li id=n>Daily in frost. <a href=#top>↩</a></ol></footer>"),
        ("<a href=#_ftn1>[1]</a>", "<p><a name=_ftn1 href=#_ftnref1>[1]</a> Daily in frost.</p>"),
        ("<sup>2</sup>", "<p><sup>2</sup> Daily in frost.</p>"),
        ("*", "<p>* Daily in frost.</p>"),
    ],
)
def test_a_footnote_goes_with_its_sentence(seen, mark, note):
    lines, _ = seen(f"<p>Drain it weekly.{mark} Allow 2 m<sup>2</sup> for it.</p><h2>Notes</h2>{note}", ".html")
    assert lines[:2] == ["Drain it weekly. (Daily in frost.)", "Allow 2 m² for it."]


def test_a_table_has_its_ticks_its_inner_tables_and_the_note_on_its_header(seen):
    lines, report = seen(
        "<table><tr><th>Model<th>Oil*<th>Heater"
        "<tr><td>T-10<td>2 l<td><i class='fa fa-check'></i>"
        "<tr class=old style='text-decoration: line-through'><td>T-20<td>3 l<td>yes"
        "<tr><td>T-30<td><table><tr><td>Summer<td>5 l<tr><td>Winter<td>7 l</table><td><img src=no.png></table>"
        "<p>* When cold.</p>",
        ".html",
    )
    assert lines[:4] == [
        "Model: T-10; Oil*: 2 l; Heater: ✓",
        "* When cold.",
        "Model: T-30; Oil*: Summer: 5 l, Winter: 7 l; Heater: ✗",
        "* When cold.",
    ]
    assert report[0].startswith("left out: struck-out text (after")


def test_markdown_is_read_as_it_is_rendered(seen):
    lines, report = seen(
        "Use ~~72~~ 45 Nm.[^cold] The gap is $2\\frac{5}{16}$ in at $10^{-3}$ bar. It costs $5 or $6.\n\n"
        "- [ ] oil\n- [x] air\n\n[^cold]: Less in frost.\n\n[^unused]: Canary\n",
        ".md",
    )
    assert lines == [
        "Use 45 Nm. (Less in frost.)",
        "The gap is 2 5/16 in at 10⁻³ bar.",
        "It costs $5 or $6.",
        "☐ oil",
        "☑ air",
    ]
    assert "left out: footnotes that nothing points at" in report


PATCH = "position: absolute; background: #fff; left: 0; top: 0"


@pytest.mark.parametrize(
    ("markup", "shown", "said"),
    [
        (f'Use <b style="position: relative">85<i style="{PATCH}">60</i></b> Nm.', "Use 60 Nm.", "left out: covered"),
        (
            f'Use oil.<div style="position: relative"><p>Old.</p><p style="{PATCH}; width: 100%; height: 100%"></div>',
            "Use oil.",
            "left out: covered",
        ),
        (
            '<p style="position: absolute; left: 9px; top: 4px">Use 85 Nm.</p>'
            f'<p style="{PATCH}; width: 300px; height: 40px">Use 60 Nm.</p>',
            "Use 60 Nm.",
            "left out: covered",
        ),
        (f'<div style="position: relative">Use oil.<p style="{PATCH}">New.</div>', "Use oil. New.", "not read: which"),
        (
            f'<div style="position: relative">Use oil.<p style="{PATCH}; width: 100%; height: 100%; z-index: -1">',
            "Use oil.",
            "not read: which",
        ),
        (f'Use <b style="position: relative">oil<i style="{PATCH}; opacity: .5">.</i></b>', "Use oil.", ""),
    ],
    ids=["patch", "whole box", "by coordinates", "unsure", "background", "clear"],
)
def test_html_that_is_laid_over_html(seen, markup, shown, said):
    lines, report = seen(markup, ".html")
    assert " ".join(lines) == shown
    assert "".join(report).startswith(said) and bool(report) == bool(said)
