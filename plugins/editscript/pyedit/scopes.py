"""Which binding each name in one file refers to."""

from __future__ import annotations

import ast
from typing import NamedTuple, Union

ImportStatement = Union[ast.Import, ast.ImportFrom]
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Imported(NamedTuple):
    statement: ImportStatement
    alias: ast.alias

    @property
    def name(self) -> str:
        return self.alias.asname or self.alias.name.partition(".")[0]


Binding = Union[Imported, ast.AST]


class Scope:
    def __init__(self, node: ast.AST, outer: Scope | None) -> None:
        self.node, self.outer = node, outer
        self.bindings: dict[str, list[Binding]] = {}
        self.globals: set[str] = set()


class Scopes:
    def __init__(self, tree: ast.Module) -> None:
        self.module = Scope(tree, None)
        self.parents: dict[ast.AST, ast.AST] = {}
        self.names: dict[ast.Name, Scope] = {}
        self.attributes: list[ast.Attribute] = []
        self.strings: list[ast.Constant] = []
        self.imports: list[Imported] = []
        self.bound: set[str] = set()
        # A stack, since a long chain of operators is deeper than recursion may go.
        pending: list[tuple[ast.AST, Scope]] = [(tree, self.module)]
        while pending:
            node, scope = pending.pop()
            inner = self.visit(node, scope)
            body = getattr(node, "body", None)
            for child in reversed(list(ast.iter_child_nodes(node))):
                self.parents[child] = node
                # Decorators, defaults, annotations and bases are evaluated outside.
                inside = isinstance(child, ast.stmt) or child is body or isinstance(node, COMPREHENSIONS)
                pending.append((child, inner if inside else scope))

    def bind(self, scope: Scope, name: str, binding: Binding) -> None:
        self.bound.add(name)
        (self.module if name in scope.globals else scope).bindings.setdefault(name, []).append(binding)

    def visit(self, node: ast.AST, scope: Scope) -> Scope:
        """Notes the node, and returns the scope of its body."""
        if isinstance(node, ast.Name):
            self.names[node] = scope
            if not isinstance(node.ctx, ast.Load):
                self.bind(scope, node.id, node)
        elif isinstance(node, ast.Attribute):
            self.attributes.append(node)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            self.strings.append(node)
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                self.imports.append(Imported(node, alias))
                self.bind(scope, self.imports[-1].name, self.imports[-1])
        elif isinstance(node, ast.Global):
            scope.globals.update(node.names)
        elif isinstance(node, (ast.ExceptHandler, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)) and node.name:
            self.bind(scope, node.name, node)
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)):
            scope, a = Scope(node, scope), node.args
            for parameter in filter(None, [*a.posonlyargs, *a.args, a.vararg, *a.kwonlyargs, a.kwarg]):
                self.bind(scope, parameter.arg, parameter)
        elif isinstance(node, (ast.ClassDef, *COMPREHENSIONS)):
            scope = Scope(node, scope)
        return scope

    def owner(self, name: ast.Name) -> Scope:
        """The scope that binds a name. For a built-in or an undefined one, it is the module's."""
        first = scope = self.names[name]
        while scope.outer and name.id not in scope.globals:
            bindings = scope.bindings.get(name.id, [])
            if not isinstance(scope.node, ast.ClassDef):
                if bindings:
                    return scope
            # A class's names are unseen by its methods, and by its body until they are bound, as in f = f.
            elif scope is first and any(b is name or line(b) < name.lineno for b in bindings):
                return scope
            scope = scope.outer
        return self.module

    def bindings(self, name: ast.Name) -> list[Binding]:
        return self.owner(name).bindings.get(name.id, [])

    def ancestors(self, node: ast.AST) -> list[ast.AST]:
        """The nodes around one, innermost first."""
        found = []
        while node in self.parents:
            node = self.parents[node]
            found.append(node)
        return found

    def dotted(self, name: ast.Name) -> str:
        """The name with the attributes that follow it."""
        text, node = name.id, self.parents[name]
        while isinstance(node, ast.Attribute):
            text, node = f"{text}.{node.attr}", self.parents[node]
        return text


def line(binding: Binding) -> int:
    return binding.statement.lineno if isinstance(binding, Imported) else getattr(binding, "lineno", 0)
