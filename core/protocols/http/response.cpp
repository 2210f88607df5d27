#include "core/protocols/http/response.h"

#include <zlib.h>

namespace kneepoint {
namespace {

std::optional<QByteArray> inflated(QByteArray packed) {
    z_stream stream{};
    constexpr int gzip_or_zlib = MAX_WBITS + 32;
    inflateInit2(&stream, gzip_or_zlib);
    stream.next_in = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_in = static_cast<uInt>(packed.size());
    QByteArray plain;
    int result = Z_OK;
    while (result == Z_OK && plain.size() < Response::body_limit) {
        plain.resize(std::min(Response::body_limit, 2 * plain.size() + 4 * packed.size() + 64));
        stream.next_out = reinterpret_cast<Bytef*>(plain.data()) + stream.total_out;
        stream.avail_out = static_cast<uInt>(plain.size() - stream.total_out);
        result = inflate(&stream, Z_NO_FLUSH);
    }
    plain.resize(static_cast<qsizetype>(stream.total_out));
    inflateEnd(&stream);
    return result == Z_STREAM_END ? std::optional(plain) : std::nullopt;
}

} // namespace

bool Response::begin(int status) {
    const bool is_example = status >= 400 && known_failures != nullptr && !known_failures->test(status);
    clear();
    room = keep == Keep::All ? body_limit : is_example ? example_limit : 0;
    return keep != Keep::Nothing || is_example;
}

void Response::clear() {
    if (!status_line.isEmpty()) {
        *this = {keep, known_failures};
    }
}

void Response::add_header(std::string_view name, std::string_view value) {
    headers.emplace_back(QByteArray(name.data(), std::ssize(name)),
                         QByteArray(value.data(), std::ssize(value)));
}

void Response::add_body(std::string_view bytes) {
    body.append(bytes.data(), std::min<qsizetype>(std::ssize(bytes), room - body.size()));
    body_size += std::ssize(bytes);
}

std::optional<QByteArray> Response::header(QByteArrayView name) const {
    const auto found = std::ranges::find_if(
        headers, [&](const auto& each) { return each.first.compare(name, Qt::CaseInsensitive) == 0; });
    return found == headers.end() ? std::nullopt : std::optional(found->second);
}

std::optional<QByteArray> Response::decoded_body() const {
    const QByteArray coding = header("Content-Encoding").value_or("identity").toLower();
    if (body_size > body.size()) {
        return std::nullopt;
    }
    return coding == "identity" || body.isEmpty()    ? body
           : coding == "gzip" || coding == "deflate" ? inflated(body)
                                                     : std::nullopt;
}

} // namespace kneepoint
