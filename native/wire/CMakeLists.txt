pathline_module(wire pl_base ext::zstd ext::z)
