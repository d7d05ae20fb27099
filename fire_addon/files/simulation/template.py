"""The Open Job Description template, with which a farm runs the folder's two jobs."""

import json
from pathlib import Path

from . import names
from .stored import Simulation
from .work import replacing


def _script(*arguments: str) -> dict[str, object]:
    """No shell is involved, so a path is one argument whatever it holds."""
    return {"actions": {"onRun": {"command": "{{Param.Command}}", "args": list(arguments)}}}


def write_template(folder: Path, simulation: Simulation) -> None:
    """It holds none of the user's text, in which a farm would expand `{{ }}`."""
    record = simulation.record
    frames = f"{record.frames[0]}-{record.frames[-1]}" if len(record.frames) > 1 else str(record.frames[0])
    steps: list[dict[str, object]] = [
        {"name": "Simulate", "script": _script("simulate", "{{Param.Folder}}", "--no-pictures")}
    ]
    parameters: list[dict[str, object]] = [
        {
            "name": "Folder",
            "description": "The simulation's folder, which every machine must reach.",
            "type": "PATH",
            "objectType": "DIRECTORY",
            "dataFlow": "INOUT",
            "default": ".",
        },
        {"name": "Command", "description": "Fire's command line.", "type": "STRING", "default": "fire-addon"},
    ]
    if simulation.has_shot:
        parameters.append(
            {"name": "Frames", "description": "The frames to make pictures of.", "type": "STRING", "default": frames}
        )
        each_frame = {"name": "Frame", "type": "INT", "range": "{{Param.Frames}}"}
        steps.append(
            {
                "name": "Render",
                "dependencies": [{"dependsOn": "Simulate"}],
                "parameterSpace": {"taskParameterDefinitions": [each_frame]},
                "script": _script("render", "{{Param.Folder}}", "--frames", "{{Task.Param.Frame}}"),
            }
        )
    template = {
        "specificationVersion": "jobtemplate-2023-09",
        "name": "Simulate Flames",
        "parameterDefinitions": parameters,
        "steps": steps,
    }
    with replacing(folder, names.TEMPLATE) as path:
        path.write_text(json.dumps(template, indent=2) + "\n", "ascii")
