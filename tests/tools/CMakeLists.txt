# Programs that show the Python tests what the command line does not print.
file(GLOB tools CONFIGURE_DEPENDS *.c)
foreach(tool ${tools})
    get_filename_component(name ${tool} NAME_WE)
    add_executable(${name} ${tool})
    target_link_libraries(${name} PRIVATE pl_analysis)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

add_library(mapping_fault MODULE preload/mapping_fault.c)
set_target_properties(mapping_fault PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(block_counter MODULE preload/block_counter.c)
set_target_properties(block_counter PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(faults)
