"""What ./run does: bring .venv/ up to date with the pinned requirements, then run the command or the tests in it."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(name: str) -> None:
    """Install a requirements file, unless its present content already has been."""
    wanted, stamp = (ROOT / name).read_text(), ENVIRONMENT / name
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing {name} into {ENVIRONMENT}. This takes a few minutes, once.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, clear=True, symlinks=os.name != "nt")
    subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "-r", ROOT / name], check=True, stdout=sys.stderr)
    compile_source()
    stamp.write_text(wanted)


def compile_source() -> None:
    """As pip does for the libraries. Where Python may not write bytecode, it would compile ours at every start."""
    packages = [ROOT / name for name in ("api", "components", "core", "pages", "stats")]
    subprocess.run([PYTHON, "-m", "compileall", "-qq", *packages, *ROOT.glob("*.py")], check=False)


def make_importable(environment: Path) -> None:
    """Let that environment's Python import the package from this clone, as a study's remake.py does."""
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(environment)}))
    (site / "subtype_explorer.pth").write_text(f"{ROOT}\n", encoding="utf-8")


def obtain_chromium() -> None:
    if any(map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"))):
        return
    if shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(["apt-get", "install", "-y", "-qq", "chromium-headless-shell"], check=True)
    else:
        subprocess.run([PYTHON, "-m", "playwright", "install", "chromium"], check=True)


def main(arguments: list[str]) -> None:
    install("requirements.txt")
    make_importable(ENVIRONMENT)
    command = [str(PYTHON), str(ROOT / "subtype_explorer.py"), *(arguments or ["serve"])]
    if arguments[:1] == ["test"]:
        install("requirements-test.txt")
        obtain_chromium()
        compile_source()  # the tests start hundreds of processes
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "pytest", "-n", "2", *arguments[1:]]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main(sys.argv[1:])
