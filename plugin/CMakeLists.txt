# Builds the bundles into build/workbench/pathline, and an Eclipse around them.
include(../jni/FindJdk.cmake)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

set(workbench ${PROJECT_BINARY_DIR}/workbench)
set(bundles ${workbench}/pathline)
set(scripts ${CMAKE_CURRENT_SOURCE_DIR})
set(assemble ${Python3_EXECUTABLE} -B ${scripts}/assemble_workbench.py)
file(MAKE_DIRECTORY ${bundles})

# Fills `folder` with the Debian jars that `list` names, and then touches `folder`/gathered.
function(pathline_gather_bundles list folder)
    add_custom_command(OUTPUT ${folder}/gathered
        COMMAND ${assemble} gather ${list} ${folder}
        COMMAND ${CMAKE_COMMAND} -E touch ${folder}/gathered
        DEPENDS ${list} ${scripts}/assemble_workbench.py VERBATIM)
endfunction()

# Builds the PDE project in `project` into `jar`. The other arguments are the jars that it needs.
function(pathline_bundle project jar)
    file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${project}/*)
    set(against ${ARGN})
    list(TRANSFORM against REPLACE "/gathered$" "")
    add_custom_command(OUTPUT ${jar}
        COMMAND ${Python3_EXECUTABLE} -B ${scripts}/build_bundle.py ${project} ${jar}
                --javac ${Java_JAVAC_EXECUTABLE} --against ${workbench}/plugins ${against}
        DEPENDS ${inputs} ${ARGN} ${workbench}/plugins/gathered ${scripts}/build_bundle.py VERBATIM)
endfunction()

pathline_gather_bundles(${PROJECT_SOURCE_DIR}/features/workbench/bundles.toml ${workbench}/plugins)

set(core ${bundles}/org.pathline.core.jar)
set(ui ${bundles}/org.pathline.ui.jar)
set(debug ${bundles}/org.pathline.debug.jar)
set(product ${bundles}/org.pathline.product.jar)
pathline_bundle(${scripts}/org.pathline.core ${core})
pathline_bundle(${scripts}/org.pathline.ui ${ui} ${core})
pathline_bundle(${scripts}/org.pathline.debug ${debug} ${core} ${ui})
pathline_bundle(${scripts}/org.pathline.product ${product} ${core} ${ui})

# The fragment stays a folder, so that its programs can run where they are.
set(fragment_name org.pathline.core.linux.${CMAKE_SYSTEM_PROCESSOR})
set(fragment ${bundles}/${fragment_name})
# What ./dev puts beside the build when it can: agents for other architectures, and Capstone 5.
file(GLOB extras CONFIGURE_DEPENDS ${PROJECT_BINARY_DIR}/lib/libcapstone.so.*)
set(extra_dependencies ${extras})
foreach(arch aarch64 arm x86_64)
    if(TARGET agent-${arch})
        list(APPEND extras ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/pathline-agent-${arch})
        list(APPEND extra_dependencies agent-${arch})
    endif()
endforeach()
set(manifest ${scripts}/${fragment_name}/META-INF/MANIFEST.MF)
add_custom_command(OUTPUT ${fragment}/META-INF/MANIFEST.MF
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${fragment}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${fragment}/bin ${fragment}/lib ${fragment}/META-INF
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:pathline-jni> ${fragment}/lib
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:pathline> $<TARGET_FILE:pathline-agent> ${extras}
            ${fragment}/bin
    COMMAND ${CMAKE_COMMAND} -E copy ${manifest} ${fragment}/META-INF
    DEPENDS pathline-jni pathline pathline-agent ${extra_dependencies} ${manifest} VERBATIM)

# Writes into `folder` a configuration with Pathline's bundles and those in the other arguments.
function(pathline_configuration folder)
    set(more ${ARGN})
    list(TRANSFORM more REPLACE "/gathered$" "")
    add_custom_command(OUTPUT ${folder}/config.ini
        COMMAND ${assemble} configure ${workbench} ${folder} ${bundles} ${fragment} ${more}
        DEPENDS ${core} ${ui} ${debug} ${product} ${fragment}/META-INF/MANIFEST.MF ${ARGN} VERBATIM)
endfunction()

pathline_configuration(${workbench}/configuration)
configure_file(${PROJECT_SOURCE_DIR}/features/workbench/launcher.sh ${workbench}/pathline-workbench
               @ONLY FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                      WORLD_READ WORLD_EXECUTE)
add_custom_target(workbench ALL DEPENDS ${workbench}/configuration/config.ini)

# Built on request, because it needs JUnit.
set(tests ${PROJECT_BINARY_DIR}/workbench-tests)
pathline_gather_bundles(${PROJECT_SOURCE_DIR}/tests/workbench/bundles.toml ${tests}/plugins)
pathline_bundle(${PROJECT_SOURCE_DIR}/tests/workbench/org.pathline.tests
                ${tests}/org.pathline.tests.jar ${core} ${ui} ${debug} ${tests}/plugins/gathered)
pathline_configuration(${tests}/configuration ${tests}/org.pathline.tests.jar
                       ${tests}/plugins/gathered)
set(helpers ${PROJECT_SOURCE_DIR}/tests/workbench)
add_executable(make-large-report EXCLUDE_FROM_ALL ${helpers}/make_large_report.c)
add_executable(make-timeline-report EXCLUDE_FROM_ALL ${helpers}/make_timeline_report.c)
add_executable(refuse-sampling EXCLUDE_FROM_ALL ${helpers}/refuse_sampling.c)
target_link_libraries(make-large-report PRIVATE pl_report)
target_link_libraries(make-timeline-report PRIVATE pl_report m)
set_target_properties(make-large-report make-timeline-report refuse-sampling
                      PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${tests})
add_custom_target(workbench-tests DEPENDS ${tests}/configuration/config.ini)
add_dependencies(workbench-tests workbench make-large-report make-timeline-report refuse-sampling)
