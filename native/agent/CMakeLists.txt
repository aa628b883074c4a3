pathline_module(agent pl_wire)

add_executable(pathline-agent main.c)
target_link_libraries(pathline-agent PRIVATE pl_agent)
