# What another program links to use pathline.h: the reader, the queries, and the callers' sides of
# the tasks. The linker takes only the objects that those need, so nothing that parses ELF or DWARF
# comes along; tests/cli/test_library.py holds it to that.
add_library(pl_library INTERFACE)
add_library(pathline_client ALIAS pl_library)
target_link_libraries(pl_library INTERFACE $<TARGET_NAME_IF_EXISTS:pl_analysis>
                                           $<TARGET_NAME_IF_EXISTS:pl_capture> pl_query)
target_link_options(pl_library INTERFACE LINKER:--as-needed)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/libpathline.map)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${exports})
file(READ ${exports} symbols)
string(REGEX MATCHALL "pl_[a-z0-9_]+" symbols "${symbols}")
list(TRANSFORM symbols PREPEND "LINKER:--undefined=")

file(CONFIGURE OUTPUT library.c CONTENT "#include \"pathline.h\"\n")
add_library(pathline_shared SHARED ${CMAKE_CURRENT_BINARY_DIR}/library.c)
target_link_libraries(pathline_shared PRIVATE pathline_client)
target_link_options(pathline_shared PRIVATE LINKER:--version-script=${exports} ${symbols})
set_target_properties(pathline_shared PROPERTIES OUTPUT_NAME pathline VERSION ${PROJECT_VERSION}
                                                 SOVERSION 0 LINK_DEPENDS ${exports})
