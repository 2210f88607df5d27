# What every target shares: warnings, sanitizers, unity builds, precompiled headers, the check of includes, and clang-tidy.

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -Werror)
# GCC 12 warns falsely of nearly every std::optional that is copied while empty. It also takes a source file in a
# unity build for a header, and so warns of each class there that holds a type from an unnamed namespace.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-subobject-linkage>")
add_compile_definitions(QT_DISABLE_DEPRECATED_BEFORE=0x060400)
include_directories(${PROJECT_SOURCE_DIR})

# GCC cannot instrument fences for ThreadSanitizer, and warns of that.
set(sanitizer_options -fno-sanitize-recover=all -fno-omit-frame-pointer $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
if(KNEEPOINT_SANITIZE)
    add_compile_options(-fsanitize=${KNEEPOINT_SANITIZE} ${sanitizer_options})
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
                --extra-arg=-fno-caret-diagnostics --extra-arg=-Wno-unknown-warning-option --extra-arg=-Wno-ignored-gch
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

# Precompiles cmake/precompiled.h as the target NAME, and has the folders that follow in this scope use it.
function(kneepoint_precompile name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "OPTIONS;LIBRARIES")
    file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
    add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
    set_target_properties(${name} PROPERTIES AUTOMOC OFF EXCLUDE_FROM_ALL ON)
    target_precompile_headers(${name} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.h)
    target_link_libraries(${name} PRIVATE Qt6::Core tl::expected ${arg_LIBRARIES})
    target_compile_options(${name} PUBLIC ${arg_OPTIONS})
    set(precompiled ${name} PARENT_SCOPE)
endfunction()

# GCC accepts a precompiled header only with the options that it was compiled with.
function(kneepoint_use_precompiled target)
    target_compile_options(${target} PRIVATE $<TARGET_PROPERTY:${precompiled},INTERFACE_COMPILE_OPTIONS>)
    target_precompile_headers(${target} REUSE_FROM ${precompiled})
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
    kneepoint_use_precompiled(${target})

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

# kneepoint_sanitized(NAME FOLDERS...)
#
# Makes the library NAME of a second copy of FOLDERS, with AddressSanitizer and UBSan. A program that links it
# uses it in place of those folders' own libraries, and shares all other code with the ordinary build.
function(kneepoint_sanitized name)
    set(sanitize -fsanitize=address,undefined,float-cast-overflow)
    kneepoint_precompile(${name}_headers OPTIONS -O0 -g1 -D_GLIBCXX_ASSERTIONS ${sanitize} ${sanitizer_options})
    add_library(${name} INTERFACE)
    target_link_options(${name} INTERFACE ${sanitize})
    foreach(folder IN LISTS ARGN)
        string(REPLACE / _ original ${folder})
        get_target_property(sources ${original} SOURCES)
        get_target_property(libraries ${original} LINK_LIBRARIES)
        add_library(${original}_sanitized OBJECT ${sources})
        set_target_properties(${original}_sanitized PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
        target_compile_definitions(${original}_sanitized PRIVATE $<TARGET_PROPERTY:${original},COMPILE_DEFINITIONS>)
        target_link_libraries(${original}_sanitized PRIVATE ${libraries})
        kneepoint_use_precompiled(${original}_sanitized)
        target_sources(${name} INTERFACE $<TARGET_OBJECTS:${original}_sanitized>)
    endforeach()
endfunction()
