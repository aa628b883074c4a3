"""Builds the programs in tests/library, which use libpathline.so as another project would."""

from support.tool import BUILD, ROOT, run

LIBRARY = BUILD / "lib" / "libpathline.so"
INCLUDE = ROOT / "native" / "include"


def build_client(name, folder, compiler=("gcc", "-std=c99", "-pedantic", "-Werror")):
    linking = (f"-L{LIBRARY.parent}", "-lpathline", f"-Wl,-rpath,{LIBRARY.parent}")
    run(*compiler, ROOT / f"tests/library/{name}.c", f"-I{INCLUDE}", *linking, "-o", folder / name)
    return folder / name
