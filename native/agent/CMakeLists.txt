pathline_module(agent pl_wire)
# Its time goes to the kernel and to wire/, so its own code is made small.
target_compile_options(pl_agent PRIVATE -ffunction-sections -fdata-sections
                                        $<$<CONFIG:Release,RelWithDebInfo>:-Os>)

# One static file, so that it runs on whatever it is copied to.
add_executable(pathline-agent main.c)
find_library(PATHLINE_zstd_ARCHIVE libzstd.a)
find_library(PATHLINE_z_ARCHIVE libz.a)
if(PATHLINE_SANITIZE OR NOT PATHLINE_zstd_ARCHIVE OR NOT PATHLINE_z_ARCHIVE)
    target_link_libraries(pathline-agent PRIVATE pl_agent)
else()
    # As files, since the targets would bring the shared zstd and zlib along.
    target_include_directories(pathline-agent PRIVATE .. ../include)
    target_link_libraries(pathline-agent PRIVATE
        $<TARGET_FILE:pl_agent> $<TARGET_FILE:pl_wire> $<TARGET_FILE:pl_base>
        ${PATHLINE_zstd_ARCHIVE} ${PATHLINE_z_ARCHIVE} Threads::Threads)
    add_dependencies(pathline-agent pl_agent)
    include(${PROJECT_SOURCE_DIR}/cmake/SmallAgent.cmake)
    pathline_link_small_agent(pathline-agent)
endif()

# Builds pathline-agent-ARCH, once `./dev build` has fetched the libraries for that architecture.
include(ExternalProject)
function(pathline_cross_agent arch debian_arch triplet)
    set(libraries ${PROJECT_BINARY_DIR}/cross/${debian_arch})
    find_program(PATHLINE_${arch}_COMPILER ${triplet}-gcc)
    if(NOT PATHLINE_${arch}_COMPILER OR NOT EXISTS ${libraries}/.packages)
        return()
    endif()
    ExternalProject_Add(agent-${arch}
        SOURCE_DIR ${PROJECT_SOURCE_DIR}/cmake/agent
        CMAKE_ARGS --log-level=WARNING -DCMAKE_SYSTEM_NAME=Linux
                   -DCMAKE_C_COMPILER=${PATHLINE_${arch}_COMPILER} -DCMAKE_BUILD_TYPE=Release
                   "-DCMAKE_C_FLAGS_RELEASE=-O2" -DLIBRARIES=${libraries} -DTRIPLET=${triplet}
                   -DNAME=pathline-agent-${arch} -DDESTINATION=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
        BUILD_ALWAYS TRUE
        INSTALL_COMMAND "")
endfunction()

pathline_cross_agent(aarch64 arm64 aarch64-linux-gnu)
pathline_cross_agent(arm armhf arm-linux-gnueabihf)
pathline_cross_agent(x86_64 amd64 x86_64-linux-gnu)
