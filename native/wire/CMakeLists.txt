pathline_module(wire pl_base ext::zstd ext::z)
target_compile_options(pl_wire PRIVATE -ffunction-sections -fdata-sections) # for the agent's size
