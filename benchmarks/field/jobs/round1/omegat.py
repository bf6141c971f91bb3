import re

from benchmarks.field.judge import Judge

PACKAGES = ["omegat", "libatk-wrapper-java-jni"]


def project(scene):
    scene.start("omegat", title="OmegaT 3")
    wanted = {"source_lang": "EN-US", "target_lang": "DE-DE", "sentence_seg": "false", "remove_tags": "false"}

    def read():
        stored = re.findall(r"<(\w+)>([^<]*)</", scene.text("brochure/omegat.project"))
        return {name: value for name, value in stored if name in wanted}

    return Judge(read, wanted)
