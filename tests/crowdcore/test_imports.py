import ast
import sys
from pathlib import Path

import crowdcore


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_the_core_imports_only_numpy_and_the_standard_library():
    paths = Path(crowdcore.__file__).parent.rglob("*.py")
    importers = {package: path for path in paths for package in imported_packages(path)}
    assert importers.keys() - sys.stdlib_module_names == {"crowdcore", "numpy"}, importers
