"""The Java side of `explain`: a graph whose writer goes on past its refusals."""

from __future__ import annotations

import bisect
from collections.abc import Iterator
from typing import Any, Callable

from cloudpickle_jx._jvm.helper import helper
from cloudpickle_jx._jvm.objects import ways_out
from cloudpickle_jx._jvm.objects.graph import JavaGraph
from cloudpickle_jx.extend import CURE, Finding, Reducer, Reduction


class SurveyedGraph(JavaGraph):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._survey = helper().Survey(self.writer, helper().classes)
        #: Nodes are numbered as they are met, so those that a root first leads to start at one number.
        self._first_nodes: list[int] = []
        self._roots: list[Any] = []

    def reducer_for(self, cls: Any) -> Reducer:
        reduce = super().reducer_for(cls)

        def reduce_and_note(obj: Any) -> Reduction:
            self._first_nodes.append(int(self._survey.nextNode()))
            self._roots.append(obj)
            return reduce(obj)

        return reduce_and_note

    def reduce_external(self, external: Any) -> Reduction:
        return (tuple, ()) if self._survey.isRefused(external.node) else super().reduce_external(external)

    def findings(self, path_of: Callable[[Any], str]) -> Iterator[Finding]:
        for found in self._survey.findings():
            path = ""
            if node := int(found.node):
                root = self._roots[bisect.bisect_right(self._first_nodes, node) - 1]
                path = f"{path_of(root)}{self.path_to(node)}"
            yield Finding(str(found.kind), path, str(found.subject), str(found.reason))
        for line in ways_out.lines_to_paste(self._survey):
            yield Finding(CURE, "", "", line)
