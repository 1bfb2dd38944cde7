"""Orekit compares frames with ==, and its default data context builds each one at the first request."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any, Callable

from cloudpickle_jx._jvm.recipes.recipe import Recipe

_CONTEXT = "org.orekit.data.DataContext.getDefault()"
_FRAMES = f"{_CONTEXT}.getFrames()"
_SCALES = f"{_CONTEXT}.getTimeScales()"
_BODIES = f"{_CONTEXT}.getCelestialBodies()"
_BODY = "org.orekit.bodies.JPLCelestialBody"

#: By the start of a class's name: the end of its getter's.
_FIXED_SCALES = {
    **{name: name for name in ("TAI", "TT", "GPS", "QZSS", "BDT", "TCG", "TDB", "TCB", "IRNSS")},
    "Galileo": "GST",
    "Navic": "NavIC",
}


def _conventions(history: str) -> str:
    return f"{history}.getConventions, {history}.isSimpleEop"


RECIPES = [
    Recipe("org.orekit.data.DataContext", _CONTEXT),
    Recipe("org.orekit.frames.Frames", _FRAMES),
    Recipe("org.orekit.time.TimeScales", _SCALES),
    Recipe("org.orekit.bodies.CelestialBodies", _BODIES),
    Recipe("org.orekit.frames.Frame", f"{_FRAMES}.getGCRF()"),
    Recipe("org.orekit.frames.FactoryManagedFrame", f"{_FRAMES}.getFrame(getFactoryKey)"),
    Recipe(
        "org.orekit.frames.VersionedITRF",
        f"{_FRAMES}.getITRF(getITRFVersion, {_conventions('getTransformProvider.getEOPHistory')})",
    ),
    *(
        Recipe(f"org.orekit.time.{name}Scale", f"{_SCALES}.get{getter}()")
        for name, getter in _FIXED_SCALES.items()
    ),
    # These two need only the list of leap seconds, which is short enough to take along.
    Recipe("org.orekit.time.UTCScale", f"{_SCALES}.getUTC()", copies_on_failure=True),
    Recipe("org.orekit.time.GLONASSScale", f"{_SCALES}.getGLONASS()", copies_on_failure=True),
    Recipe("org.orekit.time.UT1Scale", f"{_SCALES}.getUT1({_conventions('getEOPHistory')})"),
    Recipe("org.orekit.time.GMSTScale", f"{_SCALES}.getGMST({_conventions('ut1.getEOPHistory')})"),
    Recipe(_BODY, f"{_BODIES}.getBody(getName)"),
    Recipe(f"{_BODY}$InertiallyOriented", f"{_BODIES}.getBody(this$0.getName).getInertiallyOrientedFrame()"),
    Recipe(f"{_BODY}$BodyOriented", f"{_BODIES}.getBody(this$0.getName).getBodyOrientedFrame()"),
]


def for_worker(java: Any) -> Iterator[tuple[str, Callable[[], None]]]:
    # This class is in use once anything has asked for the default data context.
    holder = java.Classes.lookUp("org.orekit.data.DefaultDataContextHolder")
    if holder is not None and java.StaticField.isInitialized(holder):
        providers = list(_manager().getProviders())
        if providers:
            yield "Orekit's data providers", functools.partial(_use_providers, providers)


def _use_providers(providers: list[Any]) -> None:
    manager = _manager()
    manager.clearProviders()
    for provider in providers:
        manager.addProvider(provider)


def _manager() -> Any:
    import jpype

    return jpype.JClass("org.orekit.data.DataContext").getDefault().getDataProvidersManager()
