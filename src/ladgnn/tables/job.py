"""The workflow's table step: Markdown, LaTeX and HTML from one file of numbers."""

import html
import re
import textwrap
from pathlib import Path
from pkgutil import resolve_name

import pandas as pd
from tabulate import LATEX_ESCAPE_RULES, tabulate

from ladgnn.files import write_text
from ladgnn.sheets import read_sheet
from ladgnn.tables.text import Section

LATEX = str.maketrans(
    LATEX_ESCAPE_RULES | {"±": r"$\pm$", "λ": r"$\lambda$", "|": r"\textbar{}", "†": r"\dag{}"}
)
STYLE = (
    "body{font:15px/1.4 sans-serif;margin:1.5em}p{max-width:50em}table{border-collapse:collapse}"
    "th,td{padding:.2em .8em;text-align:left;border-bottom:1px solid #ccc}"
)


def save_table(function: str, numbers: Path, caption: str) -> None:
    frame = read_sheet(numbers)
    sections = [Section("", note=f"{text}.") for text in frame.get("notice", [])[:1]]
    sections += [*resolve_name(f"ladgnn.{function}")(frame), Section("", note=caption)]
    page = (
        f'<!DOCTYPE html>\n<meta charset="utf-8">\n<title>Table</title>\n<style>{STYLE}</style>\n'
    )
    for suffix, render, start in [
        (".md", _markdown, ""),
        (".tex", _latex, "% Needs the packages booktabs and longtable.\n"),
        (".html", _html, page),
    ]:
        blocks = [block for section in sections for block in render(section)]
        write_text(numbers.with_suffix(suffix), start + "\n\n".join(blocks) + "\n")


def as_markdown(sections: list[Section]) -> str:
    return "\n\n".join(block for section in sections for block in _markdown(section))


def _grid(rows: pd.DataFrame, style: str) -> str:
    return tabulate(rows, "keys", style, showindex=False, disable_numparse=True)


def _markdown(section: Section) -> list[str]:
    def escape(text: str) -> str:
        return re.sub(r"[\\`*|]|<(?! )|\](?=\()|&(?=\S)", r"\\\g<0>", " ".join(text.split()))

    blocks = [f"### {escape(section.heading)}"] if section.heading else []
    if section.rows is not None:
        blocks.append(_grid(section.rows.map(escape).rename(columns=escape), "github"))
    wrapped = textwrap.fill(escape(section.note), 100, break_on_hyphens=False)
    return [*blocks, wrapped] if section.note else blocks


def _latex(section: Section) -> list[str]:
    def escape(text: str) -> str:
        return " ".join(text.split()).translate(LATEX)

    blocks = [rf"\subsection*{{{escape(section.heading)}}}"] if section.heading else []
    if section.rows is not None:
        grid = _grid(section.rows.map(escape).rename(columns=escape), "latex_raw")
        for rule in ("toprule", "midrule\\endhead", "bottomrule"):
            grid = grid.replace("\\hline", f"\\{rule}", 1)
        blocks.append(grid.replace("{tabular}", "{longtable}"))
    return [*blocks, escape(section.note)] if section.note else blocks


def _html(section: Section) -> list[str]:
    blocks = [f"<h3>{html.escape(section.heading)}</h3>"] if section.heading else []
    if section.rows is not None:
        blocks.append(_grid(section.rows, "html"))
    return [*blocks, f"<p>{html.escape(section.note)}</p>"] if section.note else blocks
