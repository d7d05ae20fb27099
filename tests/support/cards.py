"""Cards with a known picture, and instances of them."""

import numpy as np

from .sheets import write_bake


def add_card(folder, frames=None, **changes):
    """By default, a disc that stands on its origin, and whose red and green tell right from left and up from down."""
    import bpy

    from fire_addon.scene.cards import show_bake

    if frames is None:
        y, x = np.mgrid[1:0:32j, 0:1:32j]
        alpha = np.clip(4 - 8.5 * np.hypot(x - 0.5, y - 0.5), 0, 1)
        frames = (np.stack([x, y, np.ones_like(x), alpha], axis=-1)[None].repeat(2, axis=0) * 255).astype(np.uint8)
    return show_bake(bpy.context, write_bake(folder, frames, 2, **{"anchor": [0.5, 0]} | changes), folder, folder.name)


def set_inputs(card, **settings):
    from fire_addon.scene import cards, compat

    compat.set_modifier_inputs(cards.card_modifier(card), {key.replace("_", " "): settings[key] for key in settings})
    return card


def as_asset(*objects):
    """A collection outside every scene, which takes the objects out of theirs."""
    import bpy

    collection = bpy.data.collections.new("Asset")
    for obj in objects:
        for holder in obj.users_collection:
            holder.objects.unlink(obj)
        collection.objects.link(obj)
    return collection


def add_instance(collection, location=(0, 0, 0), rotation=(0, 0, 0), scale=1):
    import bpy

    empty = bpy.data.objects.new("Instance", None)
    empty.instance_type, empty.instance_collection = "COLLECTION", collection
    empty.location, empty.rotation_euler, empty.scale = location, rotation, (scale,) * 3
    bpy.context.scene.collection.objects.link(empty)
    return empty
