from benchmarks.field.judge import Judge, records

PACKAGES = ["git-gui"]


def _judge(scene, wanted):
    scene.write(
        ".gitconfig", "[user]\nname = Ada Byron\nemail = ada@example.org\n[gui]\nspellingdictionary = none\n"
    )
    scene.write("handbook/leave.txt", "25 days\n")
    scene.write("handbook/travel.txt", "Second class\n")

    def git(*words):
        return scene.run("git", "-C", "handbook", *words).splitlines()

    git("init", "--quiet", "--initial-branch=main")
    git("add", ".")
    git("commit", "--quiet", "--message=Begin")
    scene.write("handbook/leave.txt", "28 days\n")
    scene.start("git", "-C", "handbook", "gui", title="Git Gui")

    def read():
        settings = dict(line.split("=", 1) for line in git("config", "--list") if "=" in line)
        commits = git("log", "--all", "--format=%s, %an")
        branches = git("branch", "--format=%(refname:short)")
        return (
            settings
            | records([line] for line in commits + branches)
            | {"on": git("branch", "--show-current")}
        )

    return Judge(read, wanted)


def commit(scene):
    return _judge(scene, {"spring": 1, "on": ["spring"], "Raise the leave to 28 days, Ada Byron": 1})
