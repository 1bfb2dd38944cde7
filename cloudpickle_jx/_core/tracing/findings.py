"""What `explain` returns, and how it prints."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cloudpickle_jx.errors import printable

#: By kind, in the order of printing: the heading, and the way out.
_KINDS = {
    "refused": (
        "Refused",
        "Leave these out, or say how to rebuild them with copyreg.pickle(their class, reducer).",
    ),
    "transient": (
        "Transient fields that the copy will lack",
        "Unless they are rebuilt on demand, call cloudpickle_jx.copy_by_fields(their class or package).",
    ),
    "order": (
        "Hash tables whose copy may iterate in another order",
        "Where the order matters, use a LinkedHashMap, a LinkedHashSet, an EnumMap or an EnumSet.",
    ),
    "shared": (
        "Copied, though a static field holds the original",
        "Where code compares one with ==, look it up again with copyreg.pickle(its class, reducer).",
    ),
    "static": (
        "Static state that stays behind",
        "To bring one along, dump its statics(...) with the graph, and call restore() after the load.",
    ),
}
_NOTHING_FOUND = (
    "It can be copied. No check found a lost field, a changed order, or static state that its classes use.\n"
    "Not checked: what hooks and reducers leave out, and static state that only other classes use."
)
_PLACES_SHOWN = 20
#: The kind under which a carrier hands in a line for `Explanation.cures`, as the reason.
CURE = "cure"


class Finding(NamedTuple):
    """One thing that a copy will lack. It holds names only, and never the value of a field."""

    #: "refused", "transient", "order", "shared" or "static"; or another package's own kind, as its heading.
    kind: str
    #: Leads from the explained object to the one concerned. Empty for a class's static field.
    path: str
    #: The object's type, or the field.
    subject: str
    reason: str


class Explanation:
    """The findings about one object. It is empty, and so false, if no check found anything."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        order = {kind: position for position, kind in enumerate(_KINDS)}
        found = sorted(findings, key=lambda finding: order.get(finding.kind, len(order)))
        self.findings = tuple(finding for finding in found if finding.kind != CURE)
        #: Lines of Python that end the refusals, ready to paste.
        self.cures = tuple(finding.reason for finding in found if finding.kind == CURE)

    @property
    def refusals(self) -> tuple[Finding, ...]:
        """The findings that make a dump fail."""
        return tuple(finding for finding in self.findings if finding.kind == "refused")

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return len(self.findings)

    def __repr__(self) -> str:
        if not self.findings:
            return _NOTHING_FOUND
        lines = ["It cannot be copied." if self.refusals else "It can be copied."]
        for kind in dict.fromkeys(finding.kind for finding in self.findings):
            found = [finding for finding in self.findings if finding.kind == kind]
            heading, way_out = _KINDS.get(kind, (kind, ""))
            lines += ["", f"{heading} ({len(found)})", *_grouped(found)]
            lines += [f"  {way_out}"] if way_out else []
            if kind == "refused" and self.cures:
                lines += [
                    "  To leave out the Java fields, paste this, and add then=function to complete each copy:"
                ]
                lines += [f"    {cure}" for cure in self.cures]
        return "\n".join(map(printable, lines))


def _grouped(findings: list[Finding]) -> Iterator[str]:
    """States each cause once, with the places where it applies below it."""
    places: dict[str, list[str]] = {}
    for each in findings:
        cause = f"{each.subject}: {each.reason}" if each.path else each.reason
        places.setdefault(cause, []).append(each.path or each.subject)
    for cause, where in places.items():
        yield f"  - {cause}"
        yield from (f"      {place}" for place in where[:_PLACES_SHOWN])
        if len(where) > _PLACES_SHOWN:
            yield f"      and {len(where) - _PLACES_SHOWN} more"
