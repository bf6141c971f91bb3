from benchmarks.field.judge import Judge

PACKAGES = ["jedit", "libatk-wrapper-java-jni"]


def replace(scene):
    letter = "Dear Acme Corp,\n\nthank you for your order. Acme Corp will be invoiced in March.\n"
    scene.write("letter.txt", letter)
    scene.write(".jedit/properties", "firstTime=false\ntip.show=false\n")
    scene.start("jedit", "-noserver", "-nosplash", f"-settings={scene.home}/.jedit", title="jEdit - ")
    return Judge(lambda: scene.texts("*.txt"), {"letter.txt": letter.replace("Acme Corp", "Globex Ltd")})
