cmake_minimum_required(VERSION 3.25)
project(Kneepoint VERSION 0.3.0 LANGUAGES CXX)

option(KNEEPOINT_GUI "Build the window and the executable, not only the core" ON)
set(KNEEPOINT_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")
option(KNEEPOINT_SANITIZED_TESTS "Also test the engine and the readers with ASan and UBSan; needs Linux" OFF)
include(CTest)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF)

find_package(Qt6 6.4 REQUIRED COMPONENTS Core Network Sql)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(tl-expected REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_library(LIBCSV csv REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(nghttp2 REQUIRED IMPORTED_TARGET libnghttp2>=1.47)

# Debian's CMake file for libnats is broken.
pkg_check_modules(nats REQUIRED IMPORTED_TARGET libnats>=3.4)

include(cmake/Targets.cmake)

add_subdirectory(core)
if(KNEEPOINT_GUI)
    add_subdirectory(ui)
    add_subdirectory(app)
endif()
if(BUILD_TESTING)
    add_subdirectory(tests)
endif()
