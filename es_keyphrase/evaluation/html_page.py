"""An evaluation as one self-contained page."""

from collections.abc import Sequence
from html import escape

from .plots import bar
from .report import Section, introduction, sections, summary
from .tally import Evaluation

_STYLE = """
:root { color-scheme: light dark; --ink: #1c2430; --soft: #566172; --rule: #dde2e9;
  --paper: #fff; --mark: #2563b8; }
@media (prefers-color-scheme: dark) { :root { --ink: #e6e9ee; --soft: #a3adbb; --rule: #363e4a;
  --paper: #14181e; --mark: #6ea8f5; } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper);
  max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.6rem; margin: 0; } h2 { font-size: 1.15rem; margin: 2.2rem 0 0; }
h1, p { overflow-wrap: anywhere; } p { color: var(--soft); margin: .3rem 0 .8rem; }
.summary { color: var(--ink); font-size: 1.1rem; margin-top: .8rem; }
.parts { display: flex; flex-wrap: wrap; gap: 1rem 2.5rem; align-items: start; }
.table { overflow-x: auto; max-width: 100%; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .7rem; border-bottom: 1px solid var(--rule); text-align: left; }
td { min-width: 7rem; max-width: 24rem; overflow-wrap: break-word; }
.number { text-align: right; white-space: nowrap; min-width: 0; }
.plot { width: 27.5rem; max-width: 100%; } .bar { width: 6rem; }
text { font-size: 13px; fill: var(--soft); text-anchor: middle; } .end { text-anchor: end; }
.mark { fill: var(--mark); } .track { fill: var(--rule); } .grid { stroke: var(--rule); }
.line { fill: none; stroke: var(--mark); stroke-width: 2; }
.ideal { stroke: var(--soft); stroke-dasharray: 4 4; }
@media (max-width: 30rem) { table { font-size: 13px; } th, td { padding: .25rem .3rem; }
  .bar { display: none; } }
"""


def html_report(result: Evaluation) -> str:
    """Return one page that needs no other file, runs no script and holds no record's text."""
    title = escape(f"Evaluation of {result['subject']}")
    lines = "".join(f'<p class="summary">{escape(line)}</p>' for line in summary(result))
    lines += "".join(f"<p>{escape(line)}</p>" for line in introduction(result))
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
        f"<title>{title}</title><style>{_STYLE}</style></head>\n<body><h1>{title}</h1>{lines}\n"
        + "\n".join(map(_html_section, sections(result)))
        + "\n</body></html>\n"
    )


def _html_section(section: Section) -> str:
    def row(tag: str, cells: Sequence[str], last: str = "") -> str:
        written = [escape(cell) for cell in cells]
        kinds = [""] * section.names + [' class="number"'] * (len(cells) - section.names)
        pairs = zip(kinds, written, strict=True)
        return f"<tr>{''.join(f'<{tag}{kind}>{cell}</{tag}>' for kind, cell in pairs)}{last}</tr>"

    body = "".join(
        row("td", cells, f"<td>{bar(section.bars[n])}</td>" if section.bars else "")
        for n, cells in enumerate(section.rows)
    )
    return (
        f'<section><h2>{escape(section.title)}</h2><p>{escape(section.note)}</p><div class="parts">'
        f'{"".join(section.plots)}<div class="table" tabindex="0"><table>'
        f"<thead>{row('th', section.header)}</thead><tbody>{body}</tbody></table></div></div>"
        "</section>"
    )
