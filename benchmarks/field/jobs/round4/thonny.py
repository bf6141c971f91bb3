from configparser import ConfigParser

from benchmarks.field.judge import Judge

PACKAGES = ["thonny", "zenity"]
SETTINGS = ".config/Thonny/configuration.ini"
SCRIPT = "net = 1250\nprint(net * 1.2)\n"
_OFF = """single_instance event_logging reopen_all_files avoid_zenity disable_notification_sound debug_mode
locals_highlighting highlight_current_line automatic_calltips automatic_completions indent_with_tabs
tab_request_completions_in_editors"""
_ON = """name_highlighting paren_highlighting syntax_coloring highlight_tabs automatic_completion_details
tab_request_completions_in_shell show_line_numbers make_saved_shebang_scripts_executable"""
DEFAULTS = {
    **dict.fromkeys(_OFF.split(), "False"),
    **dict.fromkeys(_ON.split(), "True"),
    "language": "zh_CN",
    "ui_mode": "regular",
    "ui_theme": "Enhanced Clam",
    "syntax_theme": "Default Light",
    "editor_font_size": "13",
    "io_font_size": "11",
    "recommended_line_length": "0",
}


def _open(scene):
    language = "zh_CN" if scene.chinese else "en_US"
    scene.write(SETTINGS, f"[general]\nlanguage = {language}\nsingle_instance = False\n")
    scene.env = scene.env | {"THONNY_USER_DIR": str((scene.home / SETTINGS).parent)}
    scene.start("/usr/bin/thonny", scene.write("Scripts/gross.py", SCRIPT), title="gross.py")


def options_zh(scene):
    _open(scene)

    def read():
        stored = ConfigParser(interpolation=None)
        stored.read_string(scene.text(SETTINGS))
        values = {name: value for section in stored.values() for name, value in section.items()}
        return {name: values.get(name, default) for name, default in DEFAULTS.items()}

    return Judge(
        read, {"reopen_all_files": "True", "show_line_numbers": "False", "syntax_theme": "IDLE Classic"}
    )


def result(scene):
    _open(scene)
    return Judge(
        lambda: scene.texts("Scripts/*") | {"noted": scene.text("gross.csv").split()},
        {"Scripts/march.py": SCRIPT, "noted": ["gross", "1500.0"]},
    )
