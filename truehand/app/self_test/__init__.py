"""`truehand doctor --self-test`: real jobs on a window of Truehand's own.

The window is made with each system's own toolkit, because that is already installed and has an
accessibility tree. Tk is missing from many Pythons, has no tree, and does not run on Wayland.
"""
