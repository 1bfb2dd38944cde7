"""A library that sets JPype up as it starts the JVM, and skips that if one runs already."""

import os

import jpype
import jpype.imports


class Metres(float):
    pass


def start():
    if jpype.isJVMStarted():
        return
    jpype.imports.registerDomain("animals", alias="zoo")
    options = "-Dsim.gravity=3.7", "-Duser.language=tr", "-Djava.library.path=/opt/sim", "-ea"
    jpype.startJVM(*options, classpath=os.environ["TEST_CLASSES"])

    @jpype.JImplementationFor("java.lang.StringBuilder")
    class Shouting:
        def shout(self):
            return str(self).upper()

    @jpype.JConversion("java.time.Duration", instanceof=Metres)
    def to_duration(cls, metres):
        return jpype.JClass("java.time.Duration").ofSeconds(int(metres))

    jpype.JClass("java.lang.System").setProperty("sim.late", "set")


def look(builder):
    start()
    from animals import Tools
    from java.lang import System
    from java.time import Duration
    from java.util import Locale

    properties = [
        System.getProperty(name) for name in ("sim.gravity", "sim.late", "java.library.path", "java.home")
    ]
    java = *properties, Locale.getDefault().getLanguage(), Tools.class_.desiredAssertionStatus()
    return [*map(str, java), builder.shout(), str(Duration.ZERO.plus(Metres(5)))]
