"""A stream outlives the version of the classes that wrote it."""

import os

from support import run_command

SOURCE = """
public class Shop {{
  public static {level};
  public static final Till {till} = new Till();
  public static class Till {{}}
}}
"""
WRITE = """
import jpype, cloudpickle_jx as jx
jpype.startJVM(classpath=["old"])
shop = jpype.JClass("Shop")
Path("till").write_bytes(jx.dumps(shop.TILL))
Path("state").write_bytes(jx.dumps(jx.statics(shop, without=["TILL"])))
"""
LOAD = """
import pytest, cloudpickle_jx as jx
with pytest.raises(pickle.UnpicklingError, match="TILL is gone"):
    pickle.loads(Path("till").read_bytes())
with pytest.raises(pickle.UnpicklingError, match="field level has another type"):
    pickle.loads(Path("state").read_bytes())
"""


def test_a_constant_that_is_gone_and_a_field_of_another_type_are_errors(script):
    versions = {
        "old": SOURCE.format(level="int level", till="TILL"),
        "new": SOURCE.format(level="float level", till="CASH"),
    }
    for name, source in versions.items():
        run_command(["javac", "-d", script.folder / name, script.write(f"{name}/Shop.java", source)])
    script(WRITE)
    script(LOAD, env={"CLOUDPICKLE_JX_CLASSPATH": os.fspath(script.folder / "new")})
