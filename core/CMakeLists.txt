file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.h)
add_library(kneepoint_core STATIC ${sources})
target_include_directories(kneepoint_core PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(kneepoint_core PUBLIC KNEEPOINT_VERSION="${PROJECT_VERSION}")
target_link_libraries(kneepoint_core PUBLIC Qt6::Core Qt6::Network tl::expected PRIVATE Qt6::Sql Boost::headers Eigen3::Eigen OpenSSL::SSL ZLIB::ZLIB PkgConfig::nghttp2 PkgConfig::nats ${LIBCSV})
target_precompile_headers(kneepoint_core PRIVATE
    <QObject> <QCborMap> <QDateTime> <QJsonObject> <QRegularExpression> <QTcpSocket> <QUrl> <tl/expected.hpp>)
kneepoint_lint(kneepoint_core)
