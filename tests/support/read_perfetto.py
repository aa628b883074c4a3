"""Prints a trace as JSON, through Perfetto's own schema. It runs in build/venv, which has that."""

import json
import sys
from pathlib import Path

from google.protobuf.json_format import MessageToDict
from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace

TRACE = Trace.FromString(Path(sys.argv[1]).read_bytes())
SIZE = TRACE.ByteSize()
TRACE.DiscardUnknownFields()
assert TRACE.ByteSize() == SIZE, "the trace has fields that the schema lacks"
json.dump(MessageToDict(TRACE, preserving_proto_field_name=True)["packet"], sys.stdout)
