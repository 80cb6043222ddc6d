"""Tables as CSV, Markdown and LaTeX, in which users' text stays text."""

import re
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import IO, Any

import pandas as pd

from msdl.runtime.atomic import write_text
from msdl.runtime.spreadsheets import inert

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
_PAGE_ROWS = 45
_TEXT_COLUMNS = ("image", "method", "variant", "code", "sha256")


def write_csv(path: str | Path, table: pd.DataFrame, note: str = "") -> None:
    table = (table.assign(note=note) if note else table).rename(columns=inert)
    for column in table.select_dtypes(exclude=["number", "bool"]):
        table[column] = table[column].map(inert)
    write_text(path, table.to_csv(index=False, lineterminator="\n", float_format="%.10g"))


def read_csv(path: str | Path | IO[bytes]) -> pd.DataFrame:
    """The inverse of `write_csv`. An image may well be called "NA" or "007"."""
    table = pd.read_csv(
        path, dtype=dict.fromkeys(_TEXT_COLUMNS, str), keep_default_na=False, na_values=[""]
    )
    return table.replace(r"^'(?='*[=+\-@\t\r])", "", regex=True)


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(text.splitlines()))


def _latex_text(text: str) -> str:
    return re.sub(r"[\\~^<>|&%$#_{}]", lambda found: _LATEX.get(found[0], f"\\{found[0]}"), text)


def markdown_table(header: list[str], rows: list[list[str]], labels: int = 1) -> str:
    """Cells are Markdown already. Columns after the first `labels` are numbers."""
    rule = ["---"] * labels + ["---:"] * (len(header) - labels)
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))


@dataclass(frozen=True)
class Table:
    caption: str
    values: pd.DataFrame  # its index holds the row labels
    decimals: int | pd.Series[int] = 2  # for the table, or for each row
    bold: pd.DataFrame | None = None

    @property
    def _titles(self) -> list[str]:
        """Of the columns. With two levels, LaTeX alone spans the first over the second."""
        return [" ".join(v) if isinstance(v, tuple) else label_of(v) for v in self.values.columns]

    def _spanning(self, header: list[str], labels: int) -> list[list[str]]:
        if self.values.columns.nlevels == 1:
            return [header]
        upper, lower = (
            [*map(_latex_text, level)] for level in zip(*self.values.columns, strict=True)
        )
        spans = [rf"\multicolumn{{{len([*same])}}}{{c}}{{{name}}}" for name, same in groupby(upper)]
        return [[""] * labels + spans, header[:labels] + lower]

    def _cells(self, escape: Any, strong: str) -> tuple[list[str], list[list[str]]]:
        labels = self.values.index.to_frame(index=False)
        rows = []
        for n, numbers in enumerate(self.values.to_numpy()):
            places = self.decimals if isinstance(self.decimals, int) else self.decimals.iloc[n]
            marks = [False] * len(numbers) if self.bold is None else self.bold.iloc[n]
            shown = [
                "" if pd.isna(v) else (strong if mark else "%s") % f"{v:.{places}f}"
                for v, mark in zip(numbers, marks, strict=True)
            ]
            rows.append([escape(label_of(label)) for label in labels.iloc[n]] + shown)
        return [escape(label_of(name)) for name in (*labels.columns, *self._titles)], rows

    def write(self, csv: str, markdown: str, latex: str, note: str) -> None:
        caption, labels = f"{self.caption} {note}".strip(), self.values.index.nlevels
        write_csv(csv, self.values.round(4).set_axis(self._titles, axis=1).reset_index(), note)
        grid = markdown_table(*self._cells(markdown_text, "**%s**"), labels)
        write_text(markdown, f"{markdown_text(caption)}\n\n{grid}")
        header, rows = self._cells(_latex_text, r"\textbf{%s}")
        # The braces stop LaTeX from reading a row's leading "[" or "*" as an option of "\\".
        titles, lines = (
            ["{}" + " & ".join(row) + r" \\" for row in part]
            for part in (self._spanning(header, labels), rows)
        )
        columns = "l" * labels + "r" * (len(header) - labels)
        title, head = rf"\caption{{{_latex_text(caption)}}}", [r"\hline", *titles, r"\hline"]
        if len(rows) > _PAGE_ROWS:
            start = [
                r"% \usepackage{longtable}",
                rf"\begin{{longtable}}{{{columns}}}",
                title + r" \\",
            ]
            start += [*head, r"\endfirsthead", *head, r"\endhead"]
            end = [r"\end{longtable}"]
        else:
            start = [
                r"\begin{table}",
                r"\centering",
                title,
                rf"\begin{{tabular}}{{{columns}}}",
                *head,
            ]
            end = [r"\end{tabular}", r"\end{table}"]
        write_text(latex, "\n".join([*start, *lines, r"\hline", *end, ""]))


def label_of(value: Any) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(value)
