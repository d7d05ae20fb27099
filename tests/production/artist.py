"""Does each step as a user would, and checks what it leaves."""

import importlib
import itertools
import time

import bpy

from . import facts, used_file
from .facts import flames_and_lamps, is_burnable, is_card, is_igniter, is_lit
from .used_file import free_place, mine, select

WITH_UNDO = "EXEC_DEFAULT", True
_PLACED = "place", "parent"


def _pick(items, number):
    items = sorted(items, key=lambda item: item.name_full)
    return items[number % len(items)] if items else None


def _objects(condition):
    return [obj for obj in bpy.context.view_layer.objects if not obj.library and condition(obj)]


def _is_board(obj):
    return obj.type == "MESH" and "mine" in obj


def _about(objects, *which):
    """Allows changes to these facts of the objects, or to all of them."""
    names = {obj.name_full for obj in objects}
    return lambda name, fact: name in names and (not which or fact.startswith(which))


def _either(*allowances):
    return lambda *key: any(allows(*key) for allows in allowances)


def _unkeyed(_, fact):
    """Blender itself drops such an edit whenever it evaluates the animation afresh."""
    return fact == "unkeyed"


def _assert_kept(before, after, allows=lambda *_: False):
    changes = [
        f"{key}: {value} became {after.get(key, 'nothing')}"
        for key, value in before.items()
        if after.get(key, "nothing") != value and not allows(*key)
    ]
    assert not changes, "the user's data changed:\n" + "\n".join(changes[:8])


class Artist:
    """Each edit writes its number into the file. After an undo, that number tells which facts must be back."""

    def __init__(self, folder, package="fire_addon"):
        self.folder, self._numbers, self._history = folder, itertools.count(1), {}
        self.solver = importlib.import_module(f"{package}.ui.burning.auto_solve")
        self._upkeep = importlib.import_module(f"{package}.ui.upkeep")
        used_file.build()
        self._facts, self._burning = {}, {}
        self._needs_upkeep = self._is_undone = False
        self._act(lambda: None, "Opened")

    def is_at_start(self):
        return bpy.data.texts["Step"]["number"] == 1

    def do(self, step):
        name, _, number = step.partition(":")
        getattr(self, name)(int(number or 0))

    def check(self, allows=lambda *_: False):
        """Nothing else of the user's has changed, and what burnt still burns for as long as it is lit."""
        bpy.context.view_layer.update()
        found, scene = facts.user_data(), bpy.context.scene
        _assert_kept(self._facts, found, allows)
        facts.check_nodes()
        burning, _ = facts.burning()
        lit = {obj.name_full for obj in bpy.data.objects if is_lit(obj) and (obj.library or obj.name in scene.objects)}
        lost = self._burning.get(scene.name, set()) & lit - burning
        assert not lost, f"{lost} no longer burn in '{scene.name}'"
        self._facts, self._burning[scene.name] = found, burning & lit

    def check_solved(self):
        """What is lit burns, and nothing else does."""
        scene, (burning, _) = bpy.context.scene, facts.burning()
        problem, boards = scene.fire.burn_problem, _objects(is_burnable)
        is_shared = any("shared" in obj for obj in scene.objects)
        has_stray_igniter = any(obj.parent not in boards for obj in _objects(is_igniter))
        is_explained = ("belong" in problem and is_shared) or ("nothing" in problem and has_stray_igniter)
        assert not problem or is_explained, problem
        assert not scene.fire.is_out_of_date, "the burn is out of date"
        for obj in _objects(lambda obj: _is_board(obj) and len(obj.users_scene) == 1 and "shared" not in obj):
            assert (obj.name_full in burning) == is_lit(obj), f"'{obj.name}' is lit: {is_lit(obj)}. Burning: {burning}"

    def _act(self, action, message="", allows=lambda *_: False, rearranges=False):
        """One undo step: an operator's own, or one with `message`, as Blender makes after an edit in a panel."""
        number = bpy.data.texts["Step"]["number"] = next(self._numbers)
        status = action()
        assert not isinstance(status, set) or status == {"FINISHED"}, status
        if message:
            bpy.ops.ed.undo_push(message=message)
        self.check(allows)
        self._needs_upkeep |= rearranges
        self._history[number], self._is_undone = (self._facts, self._needs_upkeep), False

    def _set(self, data, name, value, allows):
        self._act(lambda: setattr(data, name, value), name, allows)

    # The add-on's operators

    def apply(self, number):
        if board := _pick(_objects(_is_board), number):
            select(board)
            preset = str(self.folder / f"{'classic' if number % 4 else 'magic'} fuel.toml")
            allows = _about([board], "preset", "settings", "materials")
            self._burning = {scene: names - {board.name_full} for scene, names in self._burning.items()}
            self._act(lambda: bpy.ops.fire.apply_material(*WITH_UNDO, preset=preset), allows=allows)

    def ignite(self, number):
        if board := _pick(_objects(is_burnable), number):
            self._act(lambda: bpy.ops.fire.ignite(*WITH_UNDO, location=board.location, frame=1))

    def solve(self, _):
        self._act(lambda: bpy.ops.fire.solve(*WITH_UNDO))
        self.check_solved()

    def solve_by_timer(self, _):
        """What the Solve button does."""
        self._act(lambda: self.solver.solve_in_background(bpy.context.scene), "Solve")

    def bake(self, number):
        """The second bake of a preset replaces the first."""
        if (place := free_place()) is not None:
            select()
            bpy.context.scene.cursor.location = place, 0, 0
            preset = str(self.folder / f"{'classic' if number % 2 else 'magic'}.toml")
            self._act(lambda: bpy.ops.fire.bake(*WITH_UNDO, preset=preset))
            assert any(map(is_card, bpy.context.scene.objects)), "the bake made no card"

    def remove(self, number):
        if board := _pick(_objects(is_burnable), number):
            select(board)
            igniters = _about(filter(is_igniter, board.children))
            allows = _either(igniters, _about([board], "preset", "settings", "part"))
            self._act(lambda: bpy.ops.fire.remove(*WITH_UNDO), allows=allows)
            assert not flames_and_lamps(board), "flames or lamps are left"

    # Edits

    def edit(self, number):
        if board := _pick(_objects(is_burnable), number):
            name, value = ("seed", board.fire.seed + 1) if number % 2 else ("flame_size", 1 + number / 20)
            self._set(board.fire, name, value, _about([board], "settings"))

    def move(self, number):
        if obj := _pick(_objects(lambda obj: _is_board(obj) or is_card(obj)), number):
            self._set(obj.location, "y", number / 20, _about([obj], "place"))

    def toggle_auto_solve(self, _):
        fire = bpy.context.scene.fire
        self._set(fire, "auto_solve", not fire.auto_solve, lambda _, fact: fact == "fire.auto_solve")

    def rename(self, number):
        obj = _pick(_objects(lambda obj: _is_board(obj) or is_card(obj) or is_igniter(obj)), number)
        if obj:
            old, new = obj.name, f"Renamed {next(self._numbers)}"
            self._facts = {
                (new if name == old else name, fact): new if (fact, value) == ("parent", old) else value
                for (name, fact), value in self._facts.items()
            }
            self._burning = {key: {new if n == old else n for n in names} for key, names in self._burning.items()}
            self._set(obj, "name", new, lambda *_: False)

    def set_up_parts(self, number):
        """A light group, a pass index and ray visibility on flames and lamps, and at times a collection."""
        if not (board := _pick(_objects(flames_and_lamps), number)):
            return

        def set_up():
            for part in flames_and_lamps(board):
                part.pass_index, part.lightgroup, part.visible_glossy = next(self._numbers), "Key", False
                lighting = bpy.context.scene.collection.children.get("Lighting")
                if number % 2 and lighting and part.name not in lighting.objects:
                    lighting.objects.link(part)

        self._act(set_up, "Render Set-up", _about([board], "part"))

    def edit_unkeyed(self, number):
        bpy.data.lights["Key Light"].energy = 100 + number
        self.check(_unkeyed)

    # Blender's operators

    def _duplicate(self, originals, then, linked=False):
        """Shift+D and the move that follows it are one undo step."""

        def duplicate():
            select(*originals)
            bpy.ops.object.duplicate(linked=linked)
            then(bpy.context.view_layer.objects.active)

        self._act(duplicate, "Duplicate", _unkeyed, rearranges=True)

    def duplicate(self, number):
        """Alone, with its igniters or with all its children. At times it shares its mesh."""
        obj, place = _pick(_objects(lambda obj: _is_board(obj) or is_card(obj)), number), free_place()
        if obj and place is not None:
            children = [[], filter(is_igniter, obj.children), obj.children][number % 3]
            shown = [child for child in children if child.name in bpy.context.view_layer.objects]
            self._duplicate([obj, *shown], lambda copy: setattr(copy.location, "x", place), linked=number > 8)

    def copy_lamp(self, number):
        def adopt(copy):
            mine(copy).name = "My Lamp"
            for collection in copy.users_collection:
                collection.objects.unlink(copy)
            bpy.context.scene.collection.objects.link(copy)
            copy.parent = copy.parent if number % 2 else None

        lamps = _objects(lambda obj: obj.type == "LIGHT" and obj.parent and "mine" not in obj and obj.visible_get())
        if lamp := _pick(lamps, number):
            self._duplicate([lamp], adopt)

    def delete(self, number):
        """From this scene. Its children stay behind."""
        if obj := _pick(_objects(lambda obj: _is_board(obj) or is_card(obj) or is_igniter(obj)), number):
            select(obj)
            allows = _either(_about([obj]), _about(obj.children, *_PLACED), lambda name, _: name == "materials")
            self._burning = {key: names - {obj.name_full} for key, names in self._burning.items()}
            self._act(lambda: bpy.ops.object.delete(*WITH_UNDO), allows=_either(allows, _unkeyed))

    def _other_scene(self):
        return next(scene for scene in bpy.data.scenes if scene != bpy.context.scene)

    def link_to_scene(self, number):
        if not (obj := _pick(_objects(lambda obj: _is_board(obj) or is_card(obj)), number)):
            return
        other, objects = self._other_scene(), [obj, *filter(is_igniter, obj.children if number % 2 else ())]

        def link():
            obj["shared"] = True  # Its igniters may now be in one scene and its burn in the other.
            for item in objects:
                if item.name not in other.objects:
                    other.collection.objects.link(item)

        self._act(link, "Link to Scene", _about(objects, "collections"))

    def switch_scene(self, _):
        self._set(bpy.context.window, "scene", self._other_scene(), _unkeyed)

    def _import(self, operator, **options):
        directory = str(self.folder / "library.blend" / "Collection")
        return operator(directory=directory, filename="Asset", autoselect=True, **options)

    def link_library(self, _):
        if any(obj.instance_collection for obj in bpy.context.scene.objects):
            return
        bpy.context.scene.cursor.location = 0, 0, 0
        self._act(lambda: self._import(bpy.ops.wm.link, instance_collections=True), "Link", _unkeyed)
        assert -1 in facts.burning()[1], "the linked asset does not burn"

    def append(self, _):
        if (place := free_place()) is None:
            return

        def append():
            known = {obj.session_uid for obj in bpy.data.objects}
            self._import(bpy.ops.wm.append, instance_collections=False)
            (board,) = _objects(lambda obj: _is_board(obj) and obj.session_uid not in known)
            board.location.x = place

        self._act(append, "Append", _unkeyed)
        assert round(place / used_file.SPACING) in facts.burning()[1], "the appended asset does not burn"

    def _travel(self, operator, number):
        for _ in range(1 + number // 8):
            if operator.poll():
                operator()
                self.check_travelled()

    def check_travelled(self):
        self._facts, self._needs_upkeep = self._history[bpy.data.texts["Step"]["number"]]
        self._burning, self._is_undone = {}, True
        self.check(_unkeyed)

    def undo(self, number):
        self._travel(bpy.ops.ed.undo, number)

    def redo(self, number):
        self._travel(bpy.ops.ed.redo, number)

    def reopen(self, number):
        """Saved under one of two names, in different folders."""
        path = self.folder / f"shot {number % 2}" / "shot.blend"
        path.parent.mkdir(exist_ok=True)
        bpy.ops.wm.save_as_mainfile(filepath=str(path))
        self.check()
        bpy.ops.wm.open_mainfile(filepath=str(path))
        self._act(lambda: None, "Opened", _unkeyed)

    # The timers, which do not run by themselves in background mode

    def _tick(self):
        bpy.context.view_layer.update()
        pauses = [pause for pause in (self._upkeep.tick(), self.solver.tick()) if pause]
        time.sleep(0.002)
        return bool(pauses)

    def wait(self, _):
        could_redo, deadline = bpy.ops.ed.redo.poll(), time.monotonic() + 300
        while self._tick() or self._tick():
            assert time.monotonic() < deadline, "the timers never come to rest"
        self.check_at_rest(could_redo)

    def check_at_rest(self, could_redo):
        assert bpy.ops.ed.redo.poll() or not could_redo, "a timer has made an undo step, so redo is lost"
        self.check()
        fire = bpy.context.scene.fire
        if self._is_undone and self._needs_upkeep and fire.is_out_of_date:
            return  # A duplicate has no parts of its own in this step, and making them would cost the redo.
        self._needs_upkeep &= self._is_undone
        if fire.auto_solve:
            self.check_solved()

    def interrupt(self, number):
        """Lets a solve get part of the way. Waiting for the worker counts as one turn."""
        for _ in range(2 + number):
            while self._tick() and (run := self.solver.running()) and run.is_waiting():
                pass
        self.check()
