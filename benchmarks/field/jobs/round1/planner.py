from xml.etree import ElementTree

from benchmarks.field.judge import Judge

PACKAGES = ["planner"]
_TASK = """<task id="{0}" name="{1}" note="" work="28800" start="20270301T000000Z" end="20270301T170000Z"
work-start="20270301T080000Z" percent-complete="0" priority="0" type="normal" scheduling="fixed-work"/>"""
PLAN = f"""<?xml version="1.0"?>
<project name="Office move" company="" manager="" phase="" project-start="20270301T000000Z" mrproject-version="2" calendar="1">
<properties/><phases/><calendars><day-types><day-type id="0" name="Working" description=""/>
<day-type id="1" name="Nonworking" description=""/><day-type id="2" name="Use base" description=""/></day-types>
<calendar id="1" name="Default"><default-week mon="0" tue="0" wed="0" thu="0" fri="0" sat="1" sun="1"/>
<overridden-day-types><overridden-day-type id="0"><interval start="0800" end="1200"/><interval start="1300" end="1700"/>
</overridden-day-type></overridden-day-types><days/></calendar></calendars>
<tasks>{"".join(_TASK.format(*task) for task in enumerate(["Pack files", "Book van", "Order desks"], 1))}</tasks>
<resource-groups/><resources>
<resource id="1" name="Ada Byron" short-name="AB" type="1" units="0" email="ada@example.org" note="" std-rate="40"/>
<resource id="2" name="Lin Wei" short-name="LW" type="1" units="0" email="wei@example.org" note="" std-rate="35"/>
</resources><allocations/></project>"""
_KEPT = {
    "project": ("company", "manager", "project-start"),
    "task": ("percent-complete", "priority", "note", "type", "scheduling"),
    "resource": ("short-name", "email", "std-rate"),
}


def _judge(scene, wanted):
    plan = scene.write("move.planner", PLAN)
    scene.start("planner", plan, title="Office move")
    return Judge(
        lambda: {
            f"{one.get('name')}: {name}": one.get(name)
            for one in ElementTree.parse(plan).iter()
            for name in _KEPT.get(one.tag, ())
        },
        wanted,
    )


def task(scene):
    return _judge(
        scene,
        {
            "Book van: percent-complete": "60",
            "Book van: priority": "3",
            "Book van: scheduling": "fixed-duration",
        },
    )


def cell(scene):
    return _judge(scene, {"Lin Wei: email": "lin.wei@example.org"})


def properties_zh(scene):
    return _judge(scene, {"Office move: company": "远航贸易", "Office move: manager": "王小明"})
