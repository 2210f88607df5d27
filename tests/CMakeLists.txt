find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
find_package(rapidcheck REQUIRED)

set(precompiled core_headers)
kneepoint_folder(tests/support USES core/demo core/experiments PUBLIC Qt6::Test)
target_compile_definitions(tests_support PRIVATE KNEEPOINT_PROGRAM="${PROJECT_BINARY_DIR}/kneepoint"
    KNEEPOINT_SOURCE="${PROJECT_SOURCE_DIR}")

add_library(tests_main OBJECT main.cpp)
target_link_libraries(tests_main PUBLIC Qt6::Core)
kneepoint_tidy(tests_main ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)

# The rest is not optimised: its time goes to the code that it calls.
kneepoint_precompile(tests_headers OPTIONS -O0)

# The suites of tests/FOLDER. moc finds no class in a file with certain raw strings or digit separators, which tests
# are full of, so it reads a copy without them.
function(kneepoint_suites folder)
    kneepoint_folder(tests/${folder} OBJECT USES tests/support ${ARGN})
    set(generated ${CMAKE_CURRENT_BINARY_DIR}/${folder}_moc)
    file(MAKE_DIRECTORY ${generated})
    file(GLOB suites CONFIGURE_DEPENDS ${folder}/*_test.cpp)
    foreach(suite IN LISTS suites)
        get_filename_component(name ${suite} NAME_WE)
        add_custom_command(OUTPUT ${generated}/${name}.moc
            COMMAND perl -0pe [[s/\bR"(\w*)\(.*?\)\1"|(?<=\d)\x27(?=\d)//gs]] ${suite} > ${generated}/${name}.h
            COMMAND Qt6::moc -i ${generated}/${name}.h -o ${generated}/${name}.moc
            DEPENDS ${suite} VERBATIM)
        list(APPEND outputs ${generated}/${name}.moc)
    endforeach()
    add_custom_target(tests_${folder}_moc DEPENDS ${outputs})
    target_include_directories(tests_${folder} SYSTEM PRIVATE ${generated})
    add_dependencies(tests_${folder} tests_${folder}_moc)
    add_dependencies(tidy_tests_${folder}_unity_${folder}_cxx tests_${folder}_moc)
endfunction()

# About how many seconds the longest suites take, so that ctest starts them first.
set(cost_of_analysis/accuracy 120)
set(cost_of_e2e/agent_failures 75)
set(cost_of_e2e/experiments 55)
set(cost_of_e2e/pipeline 50)
set(cost_of_ui/window 45)
set(cost_of_ui/real_job 45)
set(cost_of_ui/prediction 35)
set(cost_of_e2e/agents 45)
set(cost_of_e2e/machine_limits 30)
set(cost_of_e2e/comparing 25)
set(cost_of_e2e/command_line 25)
set(cost_of_e2e/causes 30)
set(cost_of_e2e/recording 50)
set(cost_of_ui/server_pages 30)
set(cost_of_analysis/laws 50)
set(cost_of_ui/desktop 35)
set(cost_of_engine/websocket 55)
set(cost_of_e2e/conclusions 70)
set(cost_of_sanitized_engine/websocket 60)
set(cost_of_sanitized_readers/jtl 60)
set(cost_of_sanitized_readers/statistics 40)

# Links the program NAME_tests, and adds a test NAME/SUITE for each of SUITES, by default all those of FOLDER.
# Those in ON_EACH_REACTOR also run on the reactors that are not the default.
function(kneepoint_tests name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" FOLDER "SUITES;LIBRARIES;ON_EACH_REACTOR")
    add_executable(${name}_tests)
    target_link_libraries(${name}_tests PRIVATE tests_${arg_FOLDER} ${arg_LIBRARIES})
    if(NOT arg_SUITES)
        file(GLOB arg_SUITES CONFIGURE_DEPENDS ${arg_FOLDER}/*_test.cpp)
        list(TRANSFORM arg_SUITES REPLACE ".*/(.*)_test.cpp" "\\1")
    endif()
    foreach(suite IN LISTS arg_SUITES)
        add_test(NAME ${name}/${suite} COMMAND ${name}_tests ${suite})
        set_tests_properties(${name}/${suite} PROPERTIES TIMEOUT 600
            ENVIRONMENT "QT_QPA_PLATFORM=offscreen;QTEST_DISABLE_STACK_DUMP=1;LC_ALL=en_US.UTF-8")
        if(DEFINED cost_of_${name}/${suite})
            set_tests_properties(${name}/${suite} PROPERTIES COST ${cost_of_${name}/${suite}})
        endif()
    endforeach()
    foreach(suite IN LISTS arg_ON_EACH_REACTOR)
        foreach(reactor epoll portable)
            add_test(NAME ${name}_${reactor}/${suite} COMMAND ${name}_tests ${suite})
            set_tests_properties(${name}_${reactor}/${suite} PROPERTIES TIMEOUT 600
                ENVIRONMENT "KNEEPOINT_REACTOR=${reactor};QTEST_DISABLE_STACK_DUMP=1;LC_ALL=en_US.UTF-8")
        endforeach()
    endforeach()
endfunction()

kneepoint_suites(analysis PRIVATE rapidcheck)
kneepoint_tests(analysis FOLDER analysis LIBRARIES tests_main native_platform)

kneepoint_folder(tests/fuzz USES core/cluster core/compare core/import core/monitor EXCLUDE "/tests/fuzz/main.cpp$")
add_library(tests_fuzz_main OBJECT fuzz/main.cpp)
target_link_libraries(tests_fuzz_main PUBLIC tests_fuzz)
kneepoint_tidy(tests_fuzz_main ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/main.cpp)
if(KNEEPOINT_SANITIZE MATCHES fuzzer)
    add_executable(kneepoint_fuzz)
    target_link_libraries(kneepoint_fuzz PRIVATE tests_fuzz_main native_platform -fsanitize=fuzzer)
endif()

kneepoint_suites(readers tests/fuzz PRIVATE rapidcheck Qt6::Sql)
kneepoint_tests(readers FOLDER readers LIBRARIES tests_main native_platform)

kneepoint_suites(engine PRIVATE rapidcheck Qt6::Sql OpenSSL::SSL)
kneepoint_tests(engine FOLDER engine LIBRARIES tests_main native_platform)
kneepoint_tests(portable FOLDER engine LIBRARIES tests_main core_platform_portable
    SUITES engine scenarios)

if(KNEEPOINT_SANITIZED_TESTS)
    kneepoint_tests(sanitized_engine FOLDER engine LIBRARIES tests_main core_sanitized
        ON_EACH_REACTOR connections engine keep_alive odd_servers responses websocket)
    kneepoint_tests(sanitized_readers FOLDER readers LIBRARIES tests_main core_sanitized)
endif()

if(NOT KNEEPOINT_GUI)
    return()
endif()

find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg)
kneepoint_folder(tests/window_driver USES tests/support ui/shell PUBLIC Qt6::Svg)
kneepoint_suites(ui tests/window_driver)
kneepoint_tests(ui FOLDER ui LIBRARIES native_platform)

kneepoint_suites(e2e)
kneepoint_tests(e2e FOLDER e2e LIBRARIES tests_main native_platform)

set(precompiled ui_headers)
kneepoint_folder(tests/bench OBJECT USES tests/window_driver)
add_executable(kneepoint_bench)
target_link_libraries(kneepoint_bench PRIVATE tests_bench native_platform)

foreach(program ui_tests e2e_tests kneepoint_bench)
    add_dependencies(${program} kneepoint)
endforeach()
