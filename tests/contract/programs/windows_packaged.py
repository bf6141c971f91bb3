"""Half of a packaged app, which Wine has none of: a window of the given class, inside the given parent."""

import os
import sys
from ctypes import byref
from ctypes.wintypes import MSG

from truehand.app.self_test.windows import _user32 as user32
from truehand.app.self_test.windows import _WindowClass as WindowClass
from truehand.win32 import PTR

VISIBLE, CHILD, CAPTION = 0x10000000, 0x40000000, 0xC00000
name, parent = sys.argv[1], int(sys.argv[2])
user32.RegisterClassW(byref(WindowClass(procedure=PTR.from_buffer(user32.DefWindowProcW), name=name)))
style = VISIBLE | (CHILD if parent else CAPTION)
assert user32.CreateWindowExW(0, name, name, style, 20, 20, 300, 200, parent, None, None, None)
print(os.getpid(), flush=True)
message = byref(MSG())
while user32.GetMessageW(message, None, 0, 0) > 0:
    user32.DispatchMessageW(message)
