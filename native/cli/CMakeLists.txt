file(GLOB commands CONFIGURE_DEPENDS commands/*.c)
list(TRANSFORM commands REPLACE ".*/([^/]+)\\.c$" "PL_COMMAND(\\1)\n")
list(JOIN commands "" commands)
file(CONFIGURE OUTPUT commands.inc CONTENT "${commands}")

# The command is the top of the tree, so it may use every other module.
pathline_list_modules(modules)
list(REMOVE_ITEM modules pl_cli)
pathline_module(cli ${modules})

add_executable(pathline main.c)
target_include_directories(pathline PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(pathline PRIVATE pl_cli)
