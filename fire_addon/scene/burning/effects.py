"""Hands an object's look to its surface and its flames. None of it needs a solve, and it only writes numbers."""

import bpy

from ...nodes.burn_effects import burn_effects
from ..modifiers import modifier_of, update_inputs
from .burnable import Burnable
from .look import linear, set_look
from .parts import flames_of
from .properties import scene_fire


def refresh_look(scene: bpy.types.Scene, item: Burnable) -> None:
    fire, material = scene_fire(scene), item.material
    set_look(item, fire.show_ignition)
    flames = flames_of(item.obj)
    if flames and (modifier := modifier_of(flames, burn_effects)):
        inputs = {
            "Viewport Level": 0.0 if fire.show_ignition else fire.viewport_share,  # Cards would hide the false colours.
            "Smoke": float(material.smoke * material.combustible),
            "Smoke Color": [*linear(material.smoke_colour), 1.0],
            "Embers": float(material.embers * material.combustible),
            "Heat Min": float(material.heat_min),
            "Heat Max": float(material.heat_max),
        }
        update_inputs(modifier, inputs)
