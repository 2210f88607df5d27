# What every target shares: warnings, sanitizers, unity builds, the check of includes, and clang-tidy.

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -Werror)
# GCC 12 warns falsely of nearly every std::optional that is copied while empty. It also takes a source file in a
# unity build for a header, and so warns of each class there that holds a type from an unnamed namespace.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-subobject-linkage>")
add_compile_definitions(QT_DISABLE_DEPRECATED_BEFORE=0x060400)
include_directories(${PROJECT_SOURCE_DIR})

if(KNEEPOINT_SANITIZE)
    # GCC cannot instrument fences, and says so.
    add_compile_options(-fsanitize=${KNEEPOINT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer
                        $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
    add_link_options(-fsanitize=${KNEEPOINT_SANITIZE})
endif()

set(CLANG_TIDY clang-tidy-22 CACHE STRING "The program that the `tidy` target runs")
add_custom_target(tidy)

# Has the `tidy` target check one translation unit, and again only when it or a file that it includes has changed.
function(kneepoint_tidy target source)
    get_filename_component(name ${source} NAME_WE)
    set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${target}_${name}.tidy)
    add_custom_command(OUTPUT ${stamp}
        COMMAND ${CLANG_TIDY} --quiet -p ${PROJECT_BINARY_DIR} --config-file=${PROJECT_SOURCE_DIR}/.clang-tidy
                --extra-arg=-fno-caret-diagnostics --extra-arg=-Wno-unknown-warning-option
                --extra-arg=-Wp,-dependency-file,${stamp}.d,-MT,${stamp} ${source}
        COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
        DEPENDS ${source} ${PROJECT_SOURCE_DIR}/.clang-tidy
        DEPFILE ${stamp}.d
        COMMENT "clang-tidy ${target} ${name}" VERBATIM)
    add_custom_target(tidy_${target}_${name} DEPENDS ${stamp})
    get_target_property(uses_moc ${target} AUTOMOC)
    if(uses_moc)
        add_dependencies(tidy_${target}_${name} ${target}_autogen)
    endif()
    add_dependencies(tidy tidy_${target}_${name})
endfunction()

# Compiles and lints the sources of each folder of `target` as one translation unit. Most of a source file's cost
# is in Qt's headers, so this is several times quicker. Private names must therefore differ within a folder.
function(kneepoint_unity target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source IN LISTS sources)
        get_filename_component(group ${source} DIRECTORY)
        get_filename_component(group ${group} NAME)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
        list(APPEND groups ${group})
    endforeach()
    list(REMOVE_DUPLICATES groups)
    foreach(group IN LISTS groups)
        kneepoint_tidy(${target} ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${group}_cxx.cxx)
    endforeach()
endfunction()

# kneepoint_folder(FOLDER [OBJECT] [USES folders...] [PUBLIC libraries...] [PRIVATE libraries...] [EXCLUDE regex])
#
# Makes a library of FOLDER and all below it; that of core/plan is named core_plan. It may include only itself, the
# folders in USES, and what those may include. Those must have been declared before it, so no cycle can form.
function(kneepoint_folder folder)
    cmake_parse_arguments(PARSE_ARGV 1 arg OBJECT EXCLUDE "USES;PUBLIC;PRIVATE")
    string(REPLACE / _ target ${folder})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp ${PROJECT_SOURCE_DIR}/${folder}/*.h)
    if(arg_EXCLUDE)
        list(FILTER sources EXCLUDE REGEX ${arg_EXCLUDE})
    endif()
    if(arg_OBJECT)
        add_library(${target} OBJECT ${sources})
    else()
        add_library(${target} STATIC ${sources})
    endif()
    kneepoint_unity(${target})

    set(allowed ${folder})
    foreach(used IN LISTS arg_USES)
        string(REPLACE / _ used ${used})
        get_target_property(inherited ${used} ALLOWED_FOLDERS)
        list(APPEND allowed ${inherited})
        target_link_libraries(${target} PUBLIC ${used})
    endforeach()
    list(REMOVE_DUPLICATES allowed)
    set_target_properties(${target} PROPERTIES ALLOWED_FOLDERS "${allowed}")
    target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})

    set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${target}.includes)
    add_custom_command(OUTPUT ${stamp}
        COMMAND ${CMAKE_COMMAND} "-DSOURCES=${sources}" "-DALLOWED=${allowed}" -DSTAMP=${stamp}
                -P ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake
        DEPENDS ${sources} COMMENT "Checking the includes of ${folder}" VERBATIM)
    add_custom_target(${target}_includes DEPENDS ${stamp})
    add_dependencies(${target} ${target}_includes)
endfunction()
