pathline_module(base Threads::Threads)
target_compile_options(pl_base PRIVATE -ffunction-sections -fdata-sections) # for the agent's size
