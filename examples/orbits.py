"""Finishes an Orekit propagation in a worker process, and compares the result with the original.

The propagator holds Java lambdas, frames that Orekit compares with ==, and an event handler written in
Python. Run it with: pip install orekit-jpype && python examples/orbits.py
"""

from __future__ import annotations

import multiprocessing
from typing import Any

import orekit_jpype
from jpype import JClass, JImplements, JOverride

import cloudpickle_jx

EARTH_GM = 3.986004415e14
EARTH_RADIUS = 6378137.0
EARTH_J2 = 1.08263e-3
HOUR = 3600.0


@JImplements("org.orekit.propagation.events.handlers.EventHandler", deferred=True)
class NodeLog:
    """Notes when the satellite crosses the equator."""

    def __init__(self) -> None:
        self.crossings: list[float] = []

    @JOverride
    def init(self, state: Any, target: Any, detector: Any) -> None:
        pass

    @JOverride
    def eventOccurred(self, state: Any, detector: Any, increasing: bool) -> Any:
        self.crossings.append(float(state.getDate().durationFrom(state.getDate().J2000_EPOCH)))
        return JClass("org.hipparchus.ode.events.Action").CONTINUE

    @JOverride
    def resetState(self, detector: Any, state: Any) -> Any:
        return state

    @JOverride
    def finish(self, state: Any, detector: Any) -> None:
        pass


def orekit(name: str) -> Any:
    return JClass(f"org.orekit.{name}")


def first_hours() -> tuple[Any, NodeLog]:
    frame = orekit("frames.FramesFactory").getEME2000()
    date = orekit("time.AbsoluteDate")(2030, 1, 1, orekit("time.TimeScalesFactory").getTAI())
    angle = orekit("orbits.PositionAngleType").TRUE
    orbit = orekit("orbits.KeplerianOrbit")(7.1e6, 0.01, 0.9, 0.1, 0.2, 0.3, angle, frame, date, EARTH_GM)
    integrator = JClass("org.hipparchus.ode.nonstiff.DormandPrince853Integrator")(0.001, 300.0, 1e-6, 1e-9)
    propagator = orekit("propagation.numerical.NumericalPropagator")(integrator)
    propagator.setInitialState(orekit("propagation.SpacecraftState")(orbit))
    propagator.addForceModel(
        orekit("forces.gravity.J2OnlyPerturbation")(EARTH_GM, EARTH_RADIUS, EARTH_J2, frame)
    )
    log = NodeLog()
    propagator.addEventDetector(orekit("propagation.events.NodeDetector")(orbit, frame).withHandler(log))
    propagator.propagate(date.shiftedBy(2 * HOUR))
    return propagator, log


def go_on(propagator: Any, log: NodeLog, hours: float = 3) -> tuple[list[float], list[float]]:
    """The final position, and the times of all crossings."""
    state = propagator.propagate(propagator.getInitialState().getDate().shiftedBy(hours * HOUR))
    assert state.getFrame().equals(orekit("frames.FramesFactory").getEME2000())
    return list(map(float, state.getPosition().toArray())), log.crossings


def main() -> None:
    cloudpickle_jx.install()
    orekit_jpype.initVM()
    propagator, log = first_hours()
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        remote = pool.apply(go_on, (propagator, log))
    position, crossings = local = go_on(propagator, log)
    print(f"After 5 hours: {len(crossings)} equator crossings, at {[round(x) for x in position]} m")
    print(f"The worker's result is {'the same, bit for bit' if remote == local else 'DIFFERENT'}.")


if __name__ == "__main__":
    main()
