"""Notebooks as HTML that needs no script and no network: the maths is written as MathML."""

import functools
import logging
from typing import Any

from jinja2 import pass_context
from latex2mathml.converter import convert
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode

WHOLE_PAGE = """\
{% extends "lab/index.html.j2" %}
{% block html_head_js %}{% endblock %}
{% block html_head_js_mathjax %}{% endblock %}
{% block html_head_js_mermaidjs %}{% endblock %}
{% block html_head_css %}{{ super() }}<style>
main {max-width: 1000px; margin: auto}
math {font-size: 1.1em}
math[display="block"] {margin: 1em 0; overflow: auto hidden; padding: 2px}
/* Browsers no longer act on mathvariant themselves. */
[mathvariant^="bold"] {font-weight: bold}
[mathvariant="bold"] {text-transform: none}
summary {cursor: pointer}
</style>{% endblock %}"""


class _MathMLRenderer(IPythonRenderer):
    def inline_math(self, body: str) -> str:
        return self._as_mathml(body, "inline")

    def block_math(self, body: str) -> str:
        return self._as_mathml(body, "block")

    def _as_mathml(self, latex: str, display: str) -> str:
        try:
            return convert(latex, display=display)
        except Exception:  # a slip in a reader's own formula should not cost them the page
            return super().inline_math(latex)


class _Exporter(HTMLExporter):
    @pass_context
    def markdown2html(self, context: Any, source: str) -> str:
        attachments = context.get("cell", {}).get("attachments", {})
        renderer = _MathMLRenderer(escape=False, attachments=attachments)
        return MarkdownWithMath(renderer=renderer).render(source)


def to_html(notebook: NotebookNode, title: str, **options: Any) -> str:
    """A whole page, or with nbconvert's ``template_name="basic"`` only the cells."""
    return _exporter(**options).from_notebook_node(notebook, {"metadata": {"name": title}})[0]


@functools.cache  # Compiling the templates takes longer than a page.
def _exporter(**options: Any) -> HTMLExporter:
    template = {} if "template_name" in options else {"raw_template": WHOLE_PAGE}
    prompts = {"exclude_input_prompt": True, "exclude_output_prompt": True}
    exporter = _Exporter(**template, **prompts, **options)
    exporter.log.setLevel(logging.ERROR)
    return exporter
