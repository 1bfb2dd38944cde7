"""Follows the tutorial as its reader would."""

import re

import pytest
from support import ROOT, run_command

STEP = re.compile(r"(.*?)```(\w+)\n(.*?)```", re.DOTALL)
FILE_NAME = re.compile(r"`(\w+\.(?:py|java))`")


@pytest.mark.engine("supersuit")
def test_the_tutorial(script):
    commands = 0
    for prose, language, block in STEP.findall((ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")):
        if language != "console":
            # A second block for one file goes at its top.
            path = script.folder / FILE_NAME.findall(prose)[-1]
            script.write(path, block + (path.read_text(encoding="utf-8") if path.exists() else ""))
            continue
        for step in block.split("$ ")[1:]:
            command, _, expected = step.strip().partition("\n")
            program, *arguments = command.split()
            status = int("Error" in expected)
            if program == "python":
                result = script.python(*arguments, status=status)
            else:
                result = run_command([program, *arguments], cwd=script.folder, status=status)
            assert expected in result.stdout + result.stderr, command
            commands += 1
    assert commands == 6
