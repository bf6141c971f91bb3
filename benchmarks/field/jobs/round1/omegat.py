from benchmarks.field.judge import Judge

PACKAGES = ["omegat", "libatk-wrapper-java-jni"]


def plan(scene):
    scene.start("omegat", title="OmegaT")
    return Judge(dict, {"x": 1})
