pathline_module(source pl_wire ext::zstd)
