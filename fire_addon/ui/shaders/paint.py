"""Paint Flow: strokes on a flowmap in the Image Editor, or on a card in the 3D view."""

import dataclasses
from typing import TYPE_CHECKING, ClassVar, cast

import bpy
import numpy as np
from bpy.types import Area, Context, Event, Image, Region

from ...errors import FireError, InputError
from ...scene import compat, paint_history
from ...scene.access import present, scene_of
from ...scene.canvases import Canvas, ImageCanvas, MeshCanvas
from ...scene.distortion import Placement, flow_texture, paintable_distortion, placement
from ...scene.flowmaps import blank_flowmap, is_flowmap
from ...scene.painting import Painting, flat_placement, flowmap_on, mended
from ...settings.flowmaps import BrushSettings
from ..operators import ONCE, FireOperator, Status
from ..panels import redraw_sidebars
from ..properties import read_settings
from ..viewport import show_materials
from .flowmap_operators import image_editor
from .overlay import arrow_lines, arrow_spacing, draw_lines, ring_lines
from .properties import FireStrokePoint, brush_properties, flowmap_properties

_HELP = "Drag: paint    Shift: smooth    Ctrl: erase    [ ]: radius    Ctrl Z: undo    Space: play    Esc: done"
_RADIUS_KEYS = {"LEFT_BRACKET": 1 / 1.2, "RIGHT_BRACKET": 1.2}
_SHORTEST_MOVE = 2  # pixels. A shorter move has no direction to speak of.
_GIZMO_CORNER = 100, 260  # the navigation buttons, at a UI scale of 1


def _prepare(context: Context) -> tuple[Image, Placement]:
    """The flowmap to paint, made or mended if need be, and how it lies on the picture."""
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")  # Other modes keep an undo history of their own.
    chosen = flowmap_properties(context)
    if space := image_editor(context):
        space.image = mended(space.image) if space.image else blank_flowmap("Flow Blank", chosen.width, chosen.height)
        if space.ui_mode == "PAINT":
            space.ui_mode = "VIEW"
        return space.image, flat_placement(space.image, scene_of(context))
    if context.object is None and chosen.image:
        chosen.image = mended(chosen.image)
        return chosen.image, flat_placement(chosen.image, scene_of(context))
    image = flowmap_on(context.object)
    return image, placement(present(paintable_distortion(present(context.object).active_material)), scene_of(context))


def _target(context: Context) -> tuple[Image | None, Placement]:
    """As `_prepare` left it, looked up afresh. The image is None once the user has moved on to something else."""
    if space := image_editor(context):
        image = space.image
        where = flat_placement(image, scene_of(context))
    elif distortion := paintable_distortion(context.object.active_material if context.object else None):
        image, where = present(flow_texture(distortion.inputs["Flow"])).image, placement(distortion, scene_of(context))
    else:
        image, where = None, Placement()
    return image if image and is_flowmap(image) and not image.library and context.mode == "OBJECT" else None, where


def _main_region(area: Area, x: int, y: int) -> Region | None:
    """The area's main region if the mouse is over it, and not over a sidebar, a header or the navigation buttons."""
    under = [item for item in area.regions if 0 <= x - item.x < item.width and 0 <= y - item.y < item.height]
    if len(under) != 1 or under[0].type != "WINDOW":
        return None
    preferences = present(bpy.context.preferences)
    region, scale = under[0], preferences.system.ui_scale
    right = min([region.x + region.width] + [item.x for item in area.regions if item.type == "UI" and item.width > 1])
    on_gizmo = right - x < _GIZMO_CORNER[0] * scale and region.y + region.height - y < _GIZMO_CORNER[1] * scale
    space = area.spaces.active
    return None if on_gizmo and isinstance(space, bpy.types.SpaceView3D) and space.show_gizmo_navigate else region


@dataclasses.dataclass
class _Session:
    """What lasts from one event to the next. It holds no Blender data, since undo would free it."""

    area: int
    space_type: type[bpy.types.SpaceView3D]
    image_uid: int
    painting: Painting
    canvas: Canvas
    where: Placement
    drawing: object = None
    mouse: np.ndarray | None = None  # in region pixels, while over the canvas
    pen: np.ndarray | None = None  # where the stroke under way has got to

    def draw(self) -> None:
        context = bpy.context
        if present(context.area).as_pointer() != self.area:
            return
        region, brush = present(context.region), brush_properties(context)
        if brush.show_arrows:
            draw_lines(region, arrow_lines(region, self.canvas, self.painting, self.where, arrow_spacing()))
        if self.mouse is not None:
            draw_lines(region, ring_lines(self.mouse, brush.radius))


def _canvas(context: Context) -> Canvas:
    if image_editor(context):
        return ImageCanvas()
    shading = cast(bpy.types.SpaceView3D, context.space_data).shading.type
    in_eevee = shading == "MATERIAL" or (shading == "RENDERED" and context.engine == compat.EEVEE)
    return MeshCanvas(present(context.object), context.evaluated_depsgraph_get(), in_eevee)


def stop_painting() -> None:
    session, FIRE_OT_paint_flowmap.session = FIRE_OT_paint_flowmap.session, None
    if session:
        session.space_type.draw_handler_remove(session.drawing, "WINDOW")


class FIRE_OT_paint_flowmap(FireOperator):
    """Paint flow with the mouse or a pen: the picture moves the way each stroke goes. Esc ends it"""

    bl_idname = "fire.paint_flowmap"
    bl_label = "Paint Flow"
    bl_options = set()  # Each stroke is an undo step of its own.
    __annotations__ = {
        "stroke": bpy.props.CollectionProperty(
            type=FireStrokePoint, description="For scripts: the points of a stroke", options=ONCE
        ),
        "radius": bpy.props.FloatProperty(
            description="For scripts: the radius in UV", default=0.1, min=1e-3, max=1, options=ONCE
        ),
    }
    # Blender evaluates annotations, and typing's cache would then keep the class and hang the bpy wheel's exit.
    if TYPE_CHECKING:
        session: ClassVar[_Session | None]
    session = None

    def run(self, context: Context) -> None:
        image, where = _prepare(context)
        if not self.properties.stroke:
            return
        brush, painting = read_settings(brush_properties(context), BrushSettings()), Painting(image)
        painting.begin_stroke(image)
        points = [(np.array(point.uv, float), point.pressure) for point in self.properties.stroke]
        for (start, _), (end, pressure) in zip(points, points[1:] or points, strict=False):
            painting.move(start, end, np.eye(2) * self.properties.radius, where, brush, pressure)
        painting.end_stroke(image)

    def invoke(self, context: Context, event: Event) -> Status:
        if bpy.app.background or self.properties.stroke:
            return self.execute(context)
        if type(self).session:
            stop_painting()
            return {"FINISHED"}
        try:
            if not context.area or context.area.type not in ("VIEW_3D", "IMAGE_EDITOR"):
                raise InputError("Start Paint Flow from the 3D view or the Image Editor.")
            before = _target(context)[0]
            image, where = _prepare(context)
            if not image_editor(context):
                show_materials(context)
            space_type, canvas = type(cast(bpy.types.SpaceView3D, context.space_data)), _canvas(context)
            session = _Session(context.area.as_pointer(), space_type, image.session_uid, Painting(image), canvas, where)
        except FireError as error:
            return self.fail(error)
        if image != before:
            self.report({"INFO"}, f"Painting on the new Non-Color flowmap '{image.name}'.")
        bpy.ops.ed.undo_push(message="Start Painting Flow")
        session.drawing = space_type.draw_handler_add(session.draw, (), "WINDOW", "POST_PIXEL")
        self._session = type(self).session = session
        present(context.workspace).status_text_set(_HELP)
        present(context.window_manager).modal_handler_add(self)
        present(context.area).tag_redraw()
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Status:
        session = self._session
        is_open = session is type(self).session and context.area and type(context.space_data) is session.space_type
        image, session.where = _target(context) if is_open else (None, session.where)
        if image is None or image.session_uid != session.image_uid:
            self.cancel(context)
            return {"FINISHED"}
        if session.painting.token != paint_history.token_of(image):  # after an undo
            session.painting = Painting(image)
            present(context.area).tag_redraw()
        if event.type.startswith("TIMER"):
            return {"PASS_THROUGH"}
        try:
            return self._handle(context, event, image)
        except FireError as error:
            self.cancel(context)
            return self.fail(error)

    def _handle(self, context: Context, event: Event, image: Image) -> Status:
        session, is_press = self._session, event.value == "PRESS"
        if session.pen is not None:
            self._continue_stroke(context, event, image)
            return {"RUNNING_MODAL"}
        region = _main_region(present(context.area), event.mouse_x, event.mouse_y)
        if region or session.mouse is not None:
            present(context.area).tag_redraw()
        session.mouse = np.array([event.mouse_x - region.x, event.mouse_y - region.y], float) if region else None
        if is_press and (event.type == "ESC" or (region and event.type in ("RET", "RIGHTMOUSE"))):
            self.cancel(context)
            return {"FINISHED"}
        if region and is_press and event.type in _RADIUS_KEYS:
            brush = brush_properties(context)
            step = round(brush.radius * (_RADIUS_KEYS[event.type] - 1))
            brush.radius += step or (1 if _RADIUS_KEYS[event.type] > 1 else -1)
            return {"RUNNING_MODAL"}
        if region and is_press and event.type == "LEFTMOUSE" and not event.alt:
            self._region = present(context.area).regions[:].index(region)
            session.canvas, session.pen = _canvas(context), session.mouse
            session.painting.begin_stroke(image)
            self._draw_to(context, event, present(session.mouse))
            session.painting.show(image)
            return {"RUNNING_MODAL"}
        return {"PASS_THROUGH"}

    def _continue_stroke(self, context: Context, event: Event, image: Image) -> None:
        session, region = self._session, present(context.area).regions[self._region]
        session.mouse = np.array([event.mouse_x - region.x, event.mouse_y - region.y], float)
        if np.linalg.norm(session.mouse - present(session.pen)) >= _SHORTEST_MOVE:
            self._draw_to(context, event, session.mouse)
        if event.type in ("ESC", "WINDOW_DEACTIVATE") or (event.type == "LEFTMOUSE" and event.value == "RELEASE"):
            session.pen = None
            session.painting.end_stroke(image)
            bpy.ops.ed.undo_push(message="Flow Stroke")
        elif event.type == "MOUSEMOVE":  # A pen sends many in-between moves for each redraw.
            session.painting.show(image)
        present(context.area).tag_redraw()

    def _draw_to(self, context: Context, event: Event, mouse: np.ndarray) -> None:
        session, brush = self._session, read_settings(brush_properties(context), BrushSettings())
        if event.shift or event.ctrl:
            brush = dataclasses.replace(brush, tool="smooth" if event.shift else "erase")
        region, travel = present(context.area).regions[self._region], mouse - present(session.pen)
        (uv,), (per_pixel,) = session.canvas.locate(region, (mouse - travel / 2)[None], beyond=True)
        if np.isfinite(uv).all() and np.isfinite(per_pixel).all():
            half = per_pixel @ travel / 2
            session.painting.move(uv - half, uv + half, per_pixel * brush.radius, session.where, brush, event.pressure)
        session.pen = mouse

    def cancel(self, context: Context) -> None:
        if self._session is type(self).session:
            stop_painting()
        paint_history.pack_paintings()
        if context.workspace:
            context.workspace.status_text_set(None)
        if context.area:
            context.area.tag_redraw()
        redraw_sidebars()


CLASSES = (FIRE_OT_paint_flowmap,)
