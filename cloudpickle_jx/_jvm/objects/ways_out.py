"""What a refusal of a Java object tells the user to do."""

from __future__ import annotations

import json
from typing import Any

import jpype

from cloudpickle_jx._jvm.helper import helper

USUAL = (
    "Say how to rebuild it, or the object that holds it, with copyreg.pickle(JavaClass, reducer), "
    "or leave it out of the graph"
)


def for_graph(root: Any, reduced: list[Any] | None) -> str:
    """Goes over the graph again, past its refusals, to name all the fields that stand in the way at once.

    `reduced` has the `java.lang.Class` of each class with a reducer.
    """
    java = helper()
    writer = java.GraphWriter(java.classes, None, reduced)
    survey = java.Survey(writer, java.classes)
    try:
        writer.addRoot(root)
        lines = "".join(f"    {line}\n" for line in lines_to_paste(survey))
    except jpype.JException:
        return USUAL  # The whole graph may not fit in memory, and the refusal is still worth having.
    if not lines:
        return USUAL
    return (
        f"To leave it out, paste this:\n{lines}Add then=function to complete each copy, for example by "
        "connecting again. Or say how to rebuild it with copyreg.pickle(JavaClass, reducer)"
    )


def lines_to_paste(survey: Any) -> list[str]:
    calls = ([str(name), *map(str, fields)] for name, fields in survey.offendingFields().items())
    return [f"cloudpickle_jx.copy_without({json.dumps(each, ensure_ascii=False)[1:-1]})" for each in calls]
