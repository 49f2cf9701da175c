"""Stands in for a screen reader, with the library that Orca uses.

Each line that comes in is a request, [verb, name, value]. Each line that goes out is its answer,
which is null if nothing has that name yet.
"""

import json
import sys

import gi

gi.require_version("Atspi", "2.0")
from gi.repository import Atspi, Gio, GLib  # noqa: E402

# These only caption the controls, and have the same names.
CAPTIONS = {Atspi.Role.LABEL, Atspi.Role.STATIC}


def announce(is_running):
    status = GLib.Variant("(ssv)", ("org.a11y.Status", "IsEnabled", GLib.Variant("b", is_running)))
    target = ("org.a11y.Bus", "/org/a11y/bus", "org.freedesktop.DBus.Properties", "Set")
    Gio.bus_get_sync(Gio.BusType.SESSION).call_sync(*target, status, None, 0, 60_000)


def below(node):
    for index in range(node.get_child_count()):
        if child := node.get_child_at_index(index):
            yield child
            yield from below(child)


def read(node):
    box = node.get_extents(Atspi.CoordType.SCREEN)
    return {
        "role": node.get_role_name(),
        "description": node.get_description(),
        "value": node.get_current_value() if "Value" in node.get_interfaces() else None,
        "states": [state.value_nick for state in node.get_state_set().get_states()],
        "centre": [box.x + box.width // 2, box.y + box.height // 2],
    }


def answer(verb, name, value):
    nodes = below(Atspi.get_desktop(0))
    if verb == "names":
        return [node.get_name() for node in nodes]
    for node in nodes:
        if node.get_name() == name and node.get_role() not in CAPTIONS:
            return {
                "read": read,
                "click": lambda node: node.do_action(0),
                "focus": lambda node: node.grab_focus(),
                "set": lambda node: node.set_current_value(value),
            }[verb](node)
    return None


announce(True)
Atspi.set_timeout(30_000, 30_000)
print("true", flush=True)
for line in sys.stdin:
    try:
        print(json.dumps(answer(*json.loads(line))), flush=True)
    except GLib.Error:
        # The window changed while it was being read.
        print("null", flush=True)
announce(False)
