from benchmarks.field.judge import Judge

PACKAGES = ["omegat", "libatk-wrapper-java-jni"]


def plan(scene):
    scene.start("omegat", title="OmegaT")
    return Judge(lambda: {}, {"x": 1})
