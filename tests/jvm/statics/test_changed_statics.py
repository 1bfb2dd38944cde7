"""A stream outlives the version of the classes that wrote it."""

import os

from support import run_command

SOURCE = """
public class Shop {{
  public static {level};
  public static int stock;
  public static final Till {till} = new Till();
  public static final Drawer DRAWER = new Drawer();
  public static class Till {{}}
  public static class Drawer {{ public {coins}; }}
}}
"""
WRITE = """
import jpype, cloudpickle_jx as jx
jpype.startJVM(classpath=["old"])
shop = jpype.JClass("Shop")
shop.level, shop.stock = 3, 4
for name, obj in {"class": shop, "till": shop.TILL, "drawer": shop.DRAWER}.items():
    Path(name).write_bytes(jx.dumps(obj))
"""
LOAD = """
for name in ("drawer", "till"):
    try:
        pickle.loads(Path(name).read_bytes())
    except pickle.UnpicklingError as error:
        print(error)
shop = pickle.loads(Path("class").read_bytes())
print(shop.level, shop.stock)
"""


def test_a_changed_setting_keeps_its_default_and_a_changed_constant_is_an_error(script):
    versions = {
        "old": SOURCE.format(level="int level", till="TILL", coins="int coins"),
        "new": SOURCE.format(level="float level = 0.5f", till="CASH", coins="float coins"),
    }
    for name, source in versions.items():
        run_command(["javac", "-d", script.folder / name, script.write(f"{name}/Shop.java", source)])
    script(WRITE)
    environment = {"CLOUDPICKLE_JX_CLASSPATH": os.fspath(script.folder / "new")}
    drawer, till, settings = script(LOAD, env=environment).stdout.splitlines()
    assert "field coins is gone or has another type" in drawer and "constant TILL is gone" in till
    assert settings == "0.5 4"
