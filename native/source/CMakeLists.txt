pathline_module(source pl_gator pl_wire ext::zstd ext::deflate)
