// The tar file's launcher preloads this library, which tells Qt, fontconfig and OpenSSL where things are.
// They take such paths from environment variables, but real ones would reach every program that Kneepoint
// starts. So getenv() is answered here, and the environment stays the user's own.

#include <QCoreApplication>

#include <filesystem>
#include <string_view>

#include <dlfcn.h>
#include <sys/auxv.h>
#include <unistd.h>

namespace {

/// The folder that the tar file was unpacked to.
const std::filesystem::path& top() {
    static const std::filesystem::path folder = [] {
        Dl_info self{};
        dladdr(reinterpret_cast<void*>(&top), &self);
        return std::filesystem::canonical(self.dli_fname).parent_path().parent_path();
    }();
    return folder;
}

const char* system_authorities() {
    for (const char* file : {
             "/etc/ssl/certs/ca-certificates.crt",                // Debian, Ubuntu, Arch, Alpine
             "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", // Fedora, RHEL
             "/etc/ssl/ca-bundle.pem",                            // SUSE
             "/etc/ssl/cert.pem",
         }) {
        if (access(file, R_OK) == 0) {
            return file;
        }
    }
    return nullptr;
}

const char* from_environment(std::string_view name) {
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        if (text.size() > name.size() && text[name.size()] == '=' && text.starts_with(name)) {
            return *entry + name.size() + 1;
        }
    }
    return nullptr;
}

const char* value_of(std::string_view name) {
    // The system's plugins and font rules may be made for other versions of these libraries.
    if (name == "QT_PLUGIN_PATH" || name == "QT_QPA_PLATFORM_PLUGIN_PATH") {
        return nullptr;
    }
    if (name == "FONTCONFIG_FILE") {
        static const std::filesystem::path file = top() / "share/fonts/fonts.conf";
        return file.c_str();
    }
    const char* value = from_environment(name);
    // There is no Wayland plugin, so such a desktop shows the window through XWayland.
    if (name == "QT_QPA_PLATFORM" && from_environment("DISPLAY") != nullptr &&
        (value == nullptr || std::string_view(value).starts_with("wayland"))) {
        return "xcb";
    }
    return value == nullptr && name == "SSL_CERT_FILE" ? system_authorities() : value;
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved ones.
extern "C" char* getenv(const char* name) noexcept {
    return const_cast<char*>(value_of(name));
}

extern "C" char* secure_getenv(const char* name) noexcept {
    return getauxval(AT_SECURE) != 0 ? nullptr : getenv(name);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/// A benchmark starts its forks from this path. Qt's own answer would be the loader.
QString QCoreApplication::applicationFilePath() {
    return QString::fromLocal8Bit((top() / "bin/kneepoint").c_str());
}
