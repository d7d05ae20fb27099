"""The manual's commands and scripts run, and its links lead somewhere."""

import re
import runpy
import shlex

import pytest

from fire_addon.cli.main import main
from support.places import ROOT

PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").glob("*.md")])


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    return [code for language, code in found if language in languages]


def links(page):
    return re.findall(r"(?:\]\(|src=\")(?!https?:|#)([^)#\"]+)", page.read_text("utf-8"))


def commands(page):
    parts = (part for code in blocks(page, "sh", "") for part in re.split(r"\n|&&", code))
    return [words[1:] for part in parts if (words := shlex.split(part, comments=True))[:1] == ["fire-addon"]]


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_every_command_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for code in blocks(page, "toml"):
        (tmp_path / "example.toml").write_text(code)
    assert main(["bake", "classic", "--out", "campfire", "--size", "64", "--frames", "4"]) == 0  # an earlier bake
    for command in commands(page):
        assert main(command) == 0, command


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_every_script_runs(page, scene, tmp_path, monkeypatch):
    import bpy

    monkeypatch.chdir(tmp_path)
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    before = len(bpy.data.objects)
    for code in blocks(page, "python"):
        exec(code, {"bpy": bpy})
    assert len(bpy.data.objects) > before


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    assert [link for link in links(page) if not (page.parent / link).exists()] == []


def test_the_pages_have_links_to_check():
    assert "docs/baking.md" in links(ROOT / "README.md")


def test_the_settings_page_is_current():
    reference = runpy.run_path(str(ROOT / "tools" / "make_reference.py"))
    assert reference["PAGE"].read_text("utf-8") == reference["page"](), "run tools/make_reference.py"


def test_the_operators_page_is_up_to_date(addon):
    reference = runpy.run_path(str(ROOT / "tools" / "make_operator_reference.py"))
    assert reference["PAGE"].read_text("utf-8") == reference["page"](), "run tools/make_operator_reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_tool_and_benchmark_that_is_named_is_there(page):
    text = page.read_text("utf-8")
    paths = re.findall(r"\b(?:tools|benchmarks)/[\w-]+(?:\.py)?", text)
    paths += [f"benchmarks/{name}.py" for name in re.findall(r"-m benchmarks\.(\w+)", text)]
    assert [path for path in paths if not (ROOT / path).is_file()] == []
