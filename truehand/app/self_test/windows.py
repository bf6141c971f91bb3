"""The window on Windows: the system's own controls, through ctypes."""

from __future__ import annotations

from ctypes import Structure, byref, c_int, c_size_t, c_ssize_t, create_unicode_buffer
from ctypes.wintypes import BOOL, DWORD, HANDLE, HWND, LPCWSTR, MSG, UINT, WORD

from truehand import win32
from truehand.app.self_test.form import BUTTONS, DISMISS, FIELD, POPUP_TEXT, POPUP_TITLE, READY, Form
from truehand.win32 import PTR, Library

_user32 = Library(
    "user32",
    SetProcessDPIAware=(BOOL,),
    GetDpiForSystem=(UINT,),
    LoadCursorW=(HANDLE, HANDLE, PTR),
    RegisterClassW=(WORD, PTR),
    CreateWindowExW=(HWND, DWORD, LPCWSTR, LPCWSTR, DWORD, *[c_int] * 4, HWND, HANDLE, HANDLE, PTR),
    DestroyWindow=(BOOL, HWND),
    EnableWindow=(BOOL, HWND, BOOL),
    SetWindowTextW=(BOOL, HWND, LPCWSTR),
    GetWindowTextW=(c_int, HWND, PTR, c_int),
    SendMessageW=(c_ssize_t, HWND, UINT, c_size_t, c_ssize_t),
    DefWindowProcW=(c_ssize_t, HWND, UINT, c_size_t, c_ssize_t),
    GetMessageW=(c_int, PTR, HWND, UINT, UINT),
    IsDialogMessageW=(BOOL, HWND, PTR),
    TranslateMessage=(BOOL, PTR),
    DispatchMessageW=(c_ssize_t, PTR),
    PostQuitMessage=(None, c_int),
)
_gdi32 = Library("gdi32", CreateFontW=(HANDLE, *[c_int] * 5, *[DWORD] * 8, LPCWSTR))

_CLASS = "TruehandSelfTest"
_VISIBLE, _CHILD, _POPUP, _CAPTION, _CLOSE_BOX = 0x10000000, 0x40000000, 0x80000000, 0xC00000, 0x80000
_BORDER, _TAB_STOP, _SCROLLS = 0x800000, 0x10000, 0x80
_CLOSE, _SET_FONT, _COMMAND = 0x10, 0x30, 0x111
_CLICKED, _CHANGED = 0, 0x300
_ARROW, _DIALOG_COLOUR, _ANY_CHARSET = 32512, 16, 1


class _WindowClass(Structure):
    _fields_ = (
        ("style", UINT),
        ("procedure", PTR),
        ("extra", c_int * 2),
        ("instance", HANDLE),
        ("icon", HANDLE),
        ("cursor", HANDLE),
        ("background", HANDLE),
        ("menu", LPCWSTR),
        ("name", LPCWSTR),
    )


class Window:
    def __init__(self, form: Form) -> None:
        self._form = form
        self._buttons: dict[str, int] = {}
        self._field = self._popup = 0
        _user32.SetProcessDPIAware()
        self._scale = _user32.GetDpiForSystem() / 96
        height = -round(16 * self._scale)
        self._font = _gdi32.CreateFontW(height, 0, 0, 0, 400, 0, 0, 0, _ANY_CHARSET, 0, 0, 0, 0, "Tahoma")
        self._procedure = win32.callback(c_ssize_t, HWND, UINT, c_size_t, c_ssize_t)(self._handle)
        kind = _WindowClass(cursor=_user32.LoadCursorW(None, _ARROW), background=_DIALOG_COLOUR, name=_CLASS)
        kind.procedure = PTR.from_buffer(self._procedure)
        _user32.RegisterClassW(byref(kind))
        self._window = self._make(_CLASS, form.title, _CAPTION | _CLOSE_BOX, (160, 120, 520, 320))
        self._control(self._window, "STATIC", FIELD, 0, (24, 28, 90, 24))
        self._field = self._control(
            self._window, "EDIT", "", _BORDER | _TAB_STOP | _SCROLLS, (120, 24, 300, 28)
        )
        for place, name in enumerate(BUTTONS):
            area = (24 + 140 * place, 84, 116, 34)
            self._buttons[name] = self._control(self._window, "BUTTON", name, _TAB_STOP, area)
        self._status = self._control(self._window, "STATIC", READY, 0, (24, 150, 400, 24))

    def run(self) -> None:
        self._form.shown()
        message = byref(MSG())
        while _user32.GetMessageW(message, None, 0, 0) > 0:
            if not _user32.IsDialogMessageW(self._popup or self._window, message):  # It handles Tab.
                _user32.TranslateMessage(message)
                _user32.DispatchMessageW(message)

    def say(self, text: str) -> None:
        _user32.SetWindowTextW(self._status, text)

    def relabel(self, button: str, label: str) -> None:
        _user32.SetWindowTextW(self._buttons[button], label)

    def open_popup(self) -> None:
        self._popup = self._make(_CLASS, POPUP_TITLE, _POPUP | _CAPTION, (260, 190, 320, 170), self._window)
        self._control(self._popup, "STATIC", POPUP_TEXT, 0, (24, 24, 280, 24))
        self._buttons[DISMISS] = self._control(self._popup, "BUTTON", DISMISS, _TAB_STOP, (100, 72, 116, 34))
        _user32.EnableWindow(self._window, False)

    def _handle(self, window: int, message: int, first: int, sender: int) -> int:
        if message == _CLOSE:
            _user32.PostQuitMessage(0)
        elif message != _COMMAND:
            return int(_user32.DefWindowProcW(window, message, first, sender))
        elif first >> 16 == _CHANGED:
            text = create_unicode_buffer(1024)
            _user32.GetWindowTextW(self._field, text, len(text))
            self._form.typed(text.value)
        elif first >> 16 == _CLICKED:
            for name in [name for name, button in self._buttons.items() if button == sender]:
                if name == DISMISS:
                    _user32.EnableWindow(self._window, True)
                    _user32.DestroyWindow(self._popup)
                    self._popup = 0
                self._form.pressed(self, name)
        return 0

    def _control(self, parent: int, kind: str, text: str, style: int, area: tuple[int, ...]) -> int:
        control = self._make(kind, text, _CHILD | style, area, parent)
        _user32.SendMessageW(control, _SET_FONT, self._font, True)
        return control

    def _make(
        self, kind: str, text: str, style: int, area: tuple[int, ...], parent: int | None = None
    ) -> int:
        scaled = (round(each * self._scale) for each in area)
        made = _user32.CreateWindowExW(0, kind, text, _VISIBLE | style, *scaled, parent, None, None, None)
        if not made:
            raise win32.failure()
        return int(made)
