kneepoint_precompile(core_headers)

kneepoint_folder(core/base PUBLIC Qt6::Core tl::expected PRIVATE nlohmann_json::nlohmann_json ${LIBCSV})
target_compile_definitions(core_base PUBLIC KNEEPOINT_VERSION="${PROJECT_VERSION}")
kneepoint_folder(core/stats USES core/base PRIVATE Boost::headers Eigen3::Eigen)
kneepoint_folder(core/markup USES core/base PRIVATE LibXml2::LibXml2)
kneepoint_folder(core/plan USES core/base core/markup PUBLIC Qt6::Network)
kneepoint_folder(core/metrics USES core/plan)

# core/platform declares what differs between systems. Each program links one of the two folders that define it.
kneepoint_folder(core/platform USES core/base PUBLIC Qt6::Network EXCLUDE "/core/platform/(linux|portable)/")
kneepoint_folder(core/platform/portable OBJECT USES core/platform)
if(LINUX)
    pkg_check_modules(uring REQUIRED IMPORTED_TARGET GLOBAL liburing>=2.3)
    kneepoint_folder(core/platform/linux OBJECT USES core/platform PUBLIC PkgConfig::uring)
    add_library(native_platform ALIAS core_platform_linux)
else()
    add_library(native_platform ALIAS core_platform_portable)
endif()

kneepoint_folder(core/protocols USES core/plan PRIVATE PkgConfig::nghttp2 ZLIB::ZLIB PkgConfig::brotli PkgConfig::zstd
    ${LIBWSLAY} PkgConfig::protobuf)
kneepoint_folder(core/net USES core/metrics core/platform core/protocols PRIVATE OpenSSL::SSL)
set(CMAKE_AUTOMOC ON)
kneepoint_folder(core/script USES core/protocols PRIVATE Qt6::Qml)
set(CMAKE_AUTOMOC OFF)
kneepoint_folder(core/engine USES core/net core/script PRIVATE PkgConfig::pcre2)
kneepoint_folder(core/monitor USES core/engine)
kneepoint_folder(core/serve USES core/platform core/protocols)
kneepoint_folder(core/demo USES core/serve)

kneepoint_folder(core/analysis USES core/metrics core/stats PRIVATE Eigen3::Eigen)
kneepoint_folder(core/report USES core/analysis)
kneepoint_folder(core/store USES core/metrics PRIVATE Qt6::Sql ZLIB::ZLIB)
kneepoint_folder(core/import USES core/report core/store PRIVATE PkgConfig::yaml ZLIB::ZLIB)
kneepoint_folder(core/record USES core/import core/platform)
kneepoint_folder(core/compare USES core/report core/store)

kneepoint_folder(core/cluster USES core/engine core/report PRIVATE OpenSSL::Crypto PkgConfig::nats)
kneepoint_folder(core/run USES core/cluster core/import core/monitor core/record core/serve)
kneepoint_folder(core/experiments USES core/compare core/run)

if(KNEEPOINT_SANITIZED_TESTS)
    # The engine and the readers: all that handles bytes from a server, a file or an agent.
    kneepoint_sanitized(core_sanitized core/base core/markup core/plan core/metrics core/platform core/platform/linux
        core/protocols core/net core/engine core/monitor core/store core/import core/compare core/cluster)
    target_link_libraries(core_sanitized INTERFACE PkgConfig::uring)
endif()
