"""Making Jinja quick, above all by compiling each template once for each language.

A page has dozens of calls like `_("Cart")` and `static("shop.css")`, and Jinja would make and
escape each at every render. Here they are written in.
"""

from collections.abc import Callable, MutableMapping
from functools import lru_cache
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

from django.utils.translation import get_language
from jinja2 import Environment, Template, nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.nodes import EvalContext
from jinja2.runtime import Context, Macro
from jinja2.visitor import NodeTransformer
from markupsafe import Markup, escape

# Globals whose result follows from their arguments and the language.
_FIXED = frozenset({"_", "static", "local"})
_PLAIN_CALLABLES = frozenset({FunctionType, MethodType, BuiltinFunctionType, type(lru_cache(len))})


def memoized(macro: Callable[..., str], size: int) -> Callable[..., str]:
    """The filter that makes a macro remember its output for its last `size` sets of arguments.

    An imported macro sees no page's variables, and is compiled for one language. So its output
    follows from its arguments, provided that they are immutable.
    """
    return lru_cache(size, typed=True)(lambda *arguments: macro(*arguments))


def as_html(value: object) -> str:
    """`escape`, without making a `Markup` of what is only joined to the rest of a page."""
    if type(value) is str:
        text = value.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        return text.replace("'", "&#39;").replace('"', "&#34;")
    if type(value) is int:
        return str(value)
    return value if type(value) is Markup else escape(value)


class _Generator(CodeGenerator):
    def _output_child_pre(self, node: nodes.Expr, frame: Frame, finalize: Any) -> None:
        if frame.eval_ctx.autoescape and not frame.eval_ctx.volatile and finalize.src is None:
            self.write("environment.as_html(")
        else:
            super()._output_child_pre(node, frame, finalize)


class _Context(Context):
    def call(self, function: Any, /, *arguments: Any, **named: Any) -> Any:
        """Without Jinja's search for what the usual kinds want before their arguments."""
        if type(function) is Macro:
            arguments = (self.eval_ctx, *arguments)
        elif type(function) not in _PLAIN_CALLABLES or hasattr(function, "jinja_pass_arg"):
            return super().call(function, *arguments, **named)
        named.pop("_block_vars", None)
        named.pop("_loop_vars", None)
        return function(*arguments, **named)


class ByLanguage(Environment):
    """A template must be rendered in the language that was active when it was asked for."""

    code_generator_class = _Generator
    context_class = _Context

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.as_html = as_html
        self._languages: dict[str | None, Environment] = {}
        self._loaded: dict[Any, Template] = {}

    def get_template(self, name: Any, parent: Any = None, globals: Any = None) -> Template:  # noqa: A002
        if self.overlayed:
            if globals or self.auto_reload:
                return super().get_template(name, parent, globals)
            # A page asks for a dozen, and Jinja's own cache takes a lock and reorders itself.
            if name not in self._loaded:
                self._loaded[name] = super().get_template(name, parent)
            return self._loaded[name]
        if (language := get_language()) not in self._languages:
            overlay = self.overlay()
            overlay._loaded = {}
            self._languages[language] = overlay
        return self._languages[language].get_template(name, parent, globals)

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        return {**self.globals, **(d or {})}  # a ChainMap is slow to copy, and each render does

    def compile(
        self, source: Any, name: Any = None, filename: Any = None, *more: Any, **named: Any
    ) -> Any:
        if self.overlayed and isinstance(source, str):
            tree = self.parse(source, name, filename)
            source = _Folder(tree, EvalContext(self, name)).visit(tree)
        return super().compile(source, name, filename, *more, **named)


class _Folder(NodeTransformer):
    def __init__(self, template: nodes.Template, context: EvalContext) -> None:
        self._context = context
        own = {each.name for each in template.find_all(nodes.Name) if each.ctx != "load"}
        own |= {each.name for each in template.find_all(nodes.Macro)}
        # Escaping that changes within a template is known only as it runs.
        self._fixed = frozenset() if template.find(nodes.EvalContextModifier) else _FIXED - own

    def visit_Output(self, output: nodes.Output) -> nodes.Node:  # noqa: N802
        for each in output.nodes:
            if isinstance(each, nodes.CondExpr) and each.expr2 is None:
                each.expr2 = nodes.Const("")  # it writes the same as the `Undefined` it would make
        return self.generic_visit(output)

    def visit_Concat(self, joined: nodes.Concat) -> nodes.Node:  # noqa: N802
        return joined  # Jinja would join constants as plain text, and escape a phrase twice

    def visit_Call(self, call: nodes.Call) -> nodes.Node:  # noqa: N802
        self.generic_visit(call)
        values = [each.value for each in call.args if isinstance(each, nodes.Const)]
        is_plain = len(values) == len(call.args) and not (
            call.kwargs or call.dyn_args or call.dyn_kwargs
        )
        if not (is_plain and isinstance(call.node, nodes.Name) and call.node.name in self._fixed):
            return call
        environment = self._context.environment
        function: Any = environment.globals[call.node.name]
        value = function(self._context, *values) if call.node.name == "_" else function(*values)
        return nodes.Const(value, lineno=call.lineno, environment=environment)
