# `cmake --install`: a tree that works wherever it is put. `./dev package` starts from it.
#
# The command lies in lib/pathline, beside the agents and any libraries that are only its own, and
# bin/ has links. The Eclipse fragment's bin/ is a copy of that one folder.
set(private lib/pathline)

set_target_properties(pathline PROPERTIES INSTALL_RPATH $ORIGIN)
set_target_properties(pathline_shared PROPERTIES INSTALL_RPATH $ORIGIN/pathline)
# Otherwise CMake keeps room for those with colons, which make the loader search the current folder.
set_target_properties(pathline pathline_shared PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
# Unlike DT_RUNPATH, DT_RPATH also holds for what those libraries need, so they ship unchanged.
target_link_options(pathline PRIVATE LINKER:--disable-new-dtags)

install(TARGETS pathline pathline-agent RUNTIME DESTINATION ${private})
foreach(arch aarch64 arm x86_64)
    if(TARGET agent-${arch})
        install(PROGRAMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/pathline-agent-${arch}
                DESTINATION ${private})
    endif()
endforeach()
install(FILES ${PROJECT_BINARY_DIR}/lib/libcapstone.so.5 DESTINATION ${private} OPTIONAL)

set(links ${PROJECT_BINARY_DIR}/CMakeFiles/links)
file(MAKE_DIRECTORY ${links})
foreach(program pathline pathline-agent)
    file(CREATE_LINK ../${private}/${program} ${links}/${program} SYMBOLIC)
    install(FILES ${links}/${program} DESTINATION bin)
endforeach()

install(TARGETS pathline_shared LIBRARY DESTINATION lib)
install(DIRECTORY native/include/ DESTINATION include FILES_MATCHING PATTERN *.h)
configure_file(cmake/pathline.pc.in CMakeFiles/pathline.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/CMakeFiles/pathline.pc DESTINATION lib/pkgconfig)

install(FILES README.md LICENSE DESTINATION share/doc/pathline)
install(DIRECTORY docs DESTINATION share/doc/pathline)

# The man pages and the completion are written from the programs' own help, which means running them.
find_package(Python3 3.11 COMPONENTS Interpreter)
if(Python3_FOUND AND NOT CMAKE_CROSSCOMPILING)
    set(help ${PROJECT_BINARY_DIR}/CMakeFiles/help)
    install(CODE "file(REMOVE_RECURSE [[${help}]])
                  execute_process(COMMAND [[${Python3_EXECUTABLE}]] -B -m dist.write_help
                                          [[${CMAKE_RUNTIME_OUTPUT_DIRECTORY}]] [[${help}]]
                                  WORKING_DIRECTORY [[${PROJECT_SOURCE_DIR}/tools]]
                                  COMMAND_ERROR_IS_FATAL ANY)")
    install(DIRECTORY ${help}/ DESTINATION share)
endif()
