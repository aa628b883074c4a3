# Each folder with a CMakeLists.txt is a module. tests/cli/test_layout.py holds what may include what.
file(GLOB modules CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(module ${modules})
    get_filename_component(folder ${module} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
