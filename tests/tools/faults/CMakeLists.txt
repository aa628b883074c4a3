# The command and the agent again, with an allocator that fails on request. It is linked in, because
# neither a static agent nor a sanitizer's runtime gives way to a preloaded library.
add_library(failing_allocator OBJECT allocator.c)
target_compile_options(failing_allocator PRIVATE -fno-sanitize=all -fno-builtin -fvisibility=default)
target_compile_definitions(failing_allocator PRIVATE IS_SANITIZED=$<BOOL:${PATHLINE_SANITIZE}>)

add_executable(faulty_command ${PROJECT_SOURCE_DIR}/native/cli/main.c)
target_include_directories(faulty_command PRIVATE ${PROJECT_BINARY_DIR}/native/cli)
target_link_libraries(faulty_command PRIVATE failing_allocator pl_cli)
add_executable(faulty_agent ${PROJECT_SOURCE_DIR}/native/agent/main.c)
target_link_libraries(faulty_agent PRIVATE failing_allocator pl_agent)

set_target_properties(faulty_command PROPERTIES OUTPUT_NAME pathline)
set_target_properties(faulty_agent PROPERTIES OUTPUT_NAME pathline-agent)
set_target_properties(faulty_command faulty_agent PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
