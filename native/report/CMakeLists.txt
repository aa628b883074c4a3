pathline_module(report pl_base ext::zstd ext::deflate)
