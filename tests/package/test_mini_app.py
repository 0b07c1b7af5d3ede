"""A copy of a mini-app and its driver builds against the installed package."""

import os
import shutil

from harness import CMAKE, HERE, ROOT, Case, run


class MiniApp(Case):
    def test_a_copy_builds_and_meets_its_reference_value(self):
        project = shutil.copytree(HERE / "mini_app", self.folder / "project")
        for folder in ("common", "driver", "life"):
            shutil.copytree(ROOT / "apps" / folder, project / folder)
        build = project / "build"
        # One unoptimised unit for each folder is the quickest to compile.
        options = ["-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0"]
        options += [
            f"-DSelvage_ROOT={os.environ['PREFIX']}",
            f"-DCMAKE_RUNTIME_OUTPUT_DIRECTORY=$<1:{build}>",
        ]
        run(CMAKE, "-S", project, "-B", build, *options)
        run(CMAKE, "--build", build)
        launcher = [os.environ["MPIEXEC"], os.environ["MPIEXEC_NUMPROC_FLAG"], 2]
        words = ["--pattern", "diehard", "--size", 64, "--steps", 130, "--verify"]
        self.assertIn("met 1 of 1", run(*launcher, build / "my-life", *words))
