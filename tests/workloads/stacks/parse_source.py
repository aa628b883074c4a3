"""Keeps the interpreter busy, in many functions and deep stacks, for the CPU seconds given."""

import argparse
import ast
import inspect
import json
import re
import sys
import time

text = inspect.getsource(argparse)
while time.process_time() < float(sys.argv[1]):
    tree = ast.parse(text)
    compile(tree, "argparse", "exec")
    json.loads(json.dumps(sorted(re.findall(r"\w+", ast.unparse(tree)))))
